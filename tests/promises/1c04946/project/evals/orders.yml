name: order-questions
items:
  track: {question: Where is order 17?, answer: In transit., case_type: normal, tags: [shipping]}
  cancel: {input: Cancel order 18., expected: Cancelled., case_type: edge}
  split: {input: Send half now., expected: Two parcels.}
