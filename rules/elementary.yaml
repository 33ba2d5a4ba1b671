version: 1
rules:
  - name: Rule 18
    rule: Rule 18
    seed: "o!"
    character: A Sierpinski triangle from one cell; wandering defects from a soup.
  - name: Rule 22
    rule: Rule 22
    seed: "o!"
    character: A bold Sierpinski triangle from one cell, and chaos from most other starts.
  - name: Rule 30
    rule: Rule 30
    seed: "o!"
    character: Chaos from a single cell, with a middle column that passes for random.
  - name: Rule 45
    rule: Rule 45
    seed: "o!"
    character: Lopsided chaos on a flashing background.
  - name: Rule 54
    rule: Rule 54
    density: 0.5
    character: Particles collide on a regular background.
  - name: Rule 60
    rule: Rule 60
    seed: "o!"
    character: Pascal's triangle modulo 2, leaning to the right.
  - name: Rule 73
    rule: Rule 73
    density: 0.5
    character: Fixed walls divide the row into compartments that repeat.
  - name: Rule 90
    aliases: [Sierpinski]
    namesakes: {Sierpinski: MAPT48PDw}
    rule: Rule 90
    seed: "o!"
    character: The exclusive or of the two neighbours, which draws a Sierpinski triangle.
  - name: Rule 110
    rule: Rule 110
    density: 0.5
    character: Gliders on a periodic background, rich enough to compute anything.
  - name: Rule 126
    rule: Rule 126
    seed: "o!"
    character: A Sierpinski triangle with thick outlines.
  - name: Rule 150
    rule: Rule 150
    seed: "o!"
    character: The parity of all three cells, which draws a finer fractal than Rule 90.
  - name: Rule 184
    aliases: [Traffic]
    rule: Rule 184
    density: 0.5
    character: Cars move right when there is room, and jams travel left.
