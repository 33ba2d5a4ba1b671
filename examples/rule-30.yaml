title: Rule 30 makes chaos from one cell, drawn with time running down
rule: Rule 30
seed: o!
generations: 160
outputs:
  - rule-30.png
