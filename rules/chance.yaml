version: 1
rules:
  - name: Forest Fire
    aliases: [Drossel-Schwabl]
    namesakes: {Forestfire: B3ai4ekq5cy6n/S2-ci3-ace4inr5eqry}
    rule: Forest Fire
    density: 0.4
    character: Trees grow and lightning strikes, and fires of every size follow (Drossel and Schwabl).
    written:
      states: {empty: "#f3ecd9", tree: "#2f7d46", fire: "#f0461e"}
      parameters: {growth: 0.01, lightning: 1.0e-5}
      transitions:
        - {from: fire, to: empty}
        - {from: tree, to: fire, near: {fire: 1+}}
        - {from: tree, to: fire, chance: lightning}
        - {from: empty, to: tree, chance: growth}
  - name: Percolation
    rule: Percolation
    density: 0.62
    shares: {tree: 0.62, fire: 0.0002}
    character: A fire that burns once. It crosses the forest if trees fill more than 59.27% of it.
    written:
      states: {empty: "#f3ecd9", tree: "#2f7d46", fire: "#f0461e", burnt: "#2b2523"}
      neighbourhood: von-neumann
      parameters: {spread: 1}
      transitions:
        - {from: fire, to: burnt}
        - {from: tree, to: fire, chance_each: {fire: spread}}
  - name: SIR
    aliases: [Epidemic]
    rule: SIR
    seed: "2A$2A!"
    character: An epidemic. The susceptible catch it from their neighbours, and recover for good.
    written:
      states: {susceptible: "#eef2f6", infected: "#d7301f", recovered: "#5b8db8"}
      parameters: {infect: 0.3, recover: 0.1}
      transitions:
        - {from: susceptible, to: infected, chance_each: {infected: infect}}
        - {from: infected, to: recovered, chance: recover}
  - name: Ising
    namesakes: {Ising: B3e4ejr5cinqy6-ei78/S2ei3aejkr4-cny5-e678}
    rule: Ising
    density: 0.5
    character: A magnet. Below a temperature of 2.269 its spins line up in domains that grow.
  - name: Domany-Kinzel
    rule: Domany-Kinzel
    density: 0.5
    character: One row, in which life spreads by chance, or dies out if p1 is too low (directed percolation).
    written:
      states: {dead: white, alive: black}
      neighbourhood: [[1, 0, 1]]
      parameters: {p1: 0.8, p2: 0.7}
      transitions:
        - {from: any, to: alive, near: {alive: 1}, chance: p1}
        - {from: any, to: alive, near: {alive: 2}, chance: p2}
        - {from: any, to: dead}
