- title: Payment tool times out
  match: "payment.*timed out"
  suite: shop
  variant: [small, large]
  layer: tool
  owner: payments team
  url: https://example.org/tickets/412
  until: 2026-04-30
- title: Amounts gain a zero
  items: [refund-17]
  tags: [billing]
  layer: context
- title: An expired issue
  items: [checkout]
  until: 2026-01-31
