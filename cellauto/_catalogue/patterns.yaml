- {name: block, kind: still-life, rle: "2o$2o!"}
- {name: blinker, kind: oscillator, period: 2, rle: "3o!"}
- {name: glider, kind: spaceship, period: 4, credit: "Richard Guy, 1969", rle: "bo$2bo$3o!"}
- {name: r-pentomino, kind: methuselah, lifespan: 1103, credit: "John Conway, 1969", rle: "b2o$2o$bo!"}
- {name: acorn, kind: methuselah, lifespan: 5206, credit: "Charles Corderman, 1971", rle: "bo$3bo$2o2b3o!"}
- name: gosper-glider-gun
  aliases: [gosper-gun]
  kind: gun
  period: 30
  credit: Bill Gosper, 1970
  rle: "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
