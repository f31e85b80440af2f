decision: ship
accepted: true
by: release manager
why: The simulated judge is stricter now.
