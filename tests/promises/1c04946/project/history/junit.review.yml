items:
  "test_bot::test_bye": {layer: lifecycle, owner: dialogue team}
