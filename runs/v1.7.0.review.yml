decision: ship
by: release manager
why: >-
  The larger model costs more, as expected, and it is the first to count overlapping jobs once.
  (This review is simulated, as part of the example.)
accepted: true
actions:
  - what: Check dates only when a resume lists more than one job.
    owner: agent team
    due: 2026-11-02
