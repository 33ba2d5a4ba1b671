version: 1
rules:
  - name: "Brian's Brain"
    rule: "/2/3"
    density: 0.1
    character: Cells fire once and then rest, and the plane fills with darting spaceships.
  - name: Star Wars
    rule: "345/2/4"
    density: 0.3
    character: Fleets of fast ships stream between fixed fortresses.
  - name: Banners
    rule: "2367/3457/5"
    density: 0.2
    character: Fluttering fronts spread among small still lifes.
  - name: BelZhab
    rule: "23/23/8"
    density: 0.1
    character: Waves and spirals like those of the Belousov-Zhabotinsky reaction.
  - name: Bloomerang
    rule: "234/34678/24"
    density: 0.25
    character: Soft, rounded blooms that fold back on themselves.
  - name: Bombers
    rule: "345/24/25"
    density: 0.1
    character: Fast ships that draw long trails.
  - name: Brain 6
    rule: "6/246/3"
    density: 0.1
    character: A relation of Brian's Brain, with other ships and puffers.
  - name: Burst
    rule: "0235678/3468/9"
    density: 0.6
    character: Fixed skeletons wrapped in bursts of activity.
  - name: Caterpillars
    rule: "124567/378/4"
    density: 0.3
    character: Short, thick bodies that crawl about.
  - name: Cooties
    rule: "23/2/8"
    density: 0.1
    character: Swarms of tiny, fast creatures.
  - name: Faders
    rule: "2/2/25"
    density: 0.05
    character: Sharp fronts with long, fading wakes.
  - name: Fireworks
    rule: "2/13/21"
    density: 0.005
    character: Shells burst and hang in the air as they fade.
  - name: Frogs
    rule: "12/34/3"
    density: 0.3
    character: Small shapes that hop across the plane.
  - name: Frozen Spirals
    rule: "356/23/6"
    density: 0.1
    character: Square spiral waves that turn about fixed cores.
  - name: Lava
    rule: "12345/45678/8"
    density: 0.25
    character: Molten pools that spread and crust over.
  - name: Lines
    rule: "012345/458/3"
    density: 0.3
    character: Soups organise themselves into straight lines.
  - name: Meteor Guns
    rule: "01245678/3/8"
    density: 0.1
    character: Fixed clumps that throw out fading meteors.
  - name: Nova
    rule: "45678/2478/25"
    density: 0.4
    character: Solid cores grow and shoot out rays with long afterglows.
  - name: Prairie on Fire
    rule: "345/34/6"
    density: 0.2
    character: Lines of flame sweep over ground that soon grows back.
  - name: RainZha
    rule: "2/23/8"
    density: 0.1
    character: Spiral waves that arise from very little.
  - name: Spirals
    rule: "2/234/5"
    density: 0.1
    character: Tight spirals take over the plane.
  - name: Sticks
    rule: "3456/2/6"
    density: 0.2
    character: Fast ships run between straight, fixed rods.
  - name: Swirl
    rule: "23/34/8"
    density: 0.25
    character: Curling fronts wander among small still lifes.
  - name: Transers
    rule: "345/26/5"
    density: 0.2
    character: Ships and puffers criss-cross among fixed structures.
  - name: Wanderers
    rule: "345/34678/5"
    density: 0.3
    character: Rounded fronts that roam and collide.
  - name: Worms
    rule: "3467/25/6"
    density: 0.2
    character: Thin trails wriggle between the fast ships.
  - name: Xtasy
    rule: "1456/2356/16"
    density: 0.05
    character: Dense, pulsing waves in many shades.
