version: 1
rules:
  - {name: Life, aliases: [Conway, "Conway's Life", Game of Life], rule: B3/S23, density: 0.35, character: "Conway's rule: soups boil for a long time, then settle to still lifes, oscillators and gliders."}
  - {name: HighLife, rule: B36/S23, density: 0.35, character: "Much like Life, with a small pattern that copies itself."}
  - {name: Day & Night, rule: B3678/S34678, density: 0.5, character: "Live and dead cells play the same part, so every pattern has a negative twin."}
  - {name: Seeds, rule: B2/S, density: 0.03, character: "Every cell dies at once, yet almost everything explodes."}
  - {name: Maze, rule: B3/S12345, seed: r-pentomino, character: "Grows corridors that then stand still."}
