// The shapes of cells.
//
// A lattice draws the point (x, y) of the world at (wide * x + shear * y, tall * y). Its
// `corners(x, y)` gives the outline of a cell, clockwise, as points of the world.

const ROW_HEIGHT = Math.sqrt(3) / 2;
// From a hexagon's centre to each corner, in thirds of a cell.
const HEXAGON = [
  [-1, -2],
  [1, -1],
  [2, 1],
  [1, 2],
  [-1, 1],
  [-2, -1],
];

export function rectangle(left, top, right, bottom) {
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

function squareCorners(x, y) {
  return rectangle(x, y, x + 1, y + 1);
}

function hexagonCorners(x, y) {
  return HEXAGON.map(([dx, dy]) => [x + 0.5 + dx / 3, y + 0.5 + dy / 3]);
}

function triangleCorners(x, y) {
  const pointsUp = (x + y) % 2 !== 0;
  if (pointsUp)
    return [
      [x + 0.5, y],
      [x + 1.5, y + 1],
      [x - 0.5, y + 1],
    ];
  return [
    [x - 0.5, y],
    [x + 1.5, y],
    [x + 0.5, y + 1],
  ];
}

export const SQUARES = { wide: 1, tall: 1, shear: 0, corners: squareCorners };

// By the names of the server's classes. Any other is drawn as squares.
const LATTICES = {
  Hexagons: { wide: 1, tall: ROW_HEIGHT, shear: -0.5, corners: hexagonCorners },
  Triangles: { wide: 1, tall: 2 * ROW_HEIGHT, shear: 0, corners: triangleCorners },
};

/** The lattice for these rules. Two worlds share one view, so it is squares unless they agree. */
export function latticeFor(rules) {
  const name = rules[0].lattice;
  const agree = rules.every((rule) => rule.lattice === name);
  return agree && name in LATTICES ? LATTICES[name] : SQUARES;
}

/** The cell, as [x, y], whose outline holds a point of the world. */
export function cellUnder(lattice, point) {
  const x = Math.floor(point.x);
  const y = Math.floor(point.y);
  for (const dy of [0, -1, 1]) {
    for (const dx of [0, -1, 1]) {
      if (contains(lattice.corners(x + dx, y + dy), point)) return [x + dx, y + dy];
    }
  }
  return [x, y];
}

/** Whether a point is on the inner side of every edge of a convex, clockwise outline. */
function contains(corners, { x, y }) {
  return corners.every(([x0, y0], index) => {
    const [x1, y1] = corners[(index + 1) % corners.length];
    return (x1 - x0) * (y - y0) >= (y1 - y0) * (x - x0);
  });
}
