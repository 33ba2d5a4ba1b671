"""Finding out what a pattern is, and which objects it leaves: `identify` and `census`.

Most patterns end as *ash*: still lifes, oscillators and spaceships that will never meet. No length
of run can show that, since a glider may be on course for a block a million cells away. So the
pattern is run for 64, 128, 256... generations, and at each of those ages a proof is tried:

1. The live cells are sorted into groups that lie too far apart to share a neighbour.
2. Each group is run alone. One that comes back, moved or not, is a *cluster*. One that does not
   is tried again together with what lies round it.
3. Each cluster gets a bounding box that slides along with it. If no two boxes ever overlap, the
   pattern has settled, and bisection finds the generation at which it did.
4. A cluster may hold several objects, as a bi-block holds two blocks. It is split into the
   smallest parts that do alone just what they do together, and each gets its apgcode.

On a bounded grid, steps 1 to 3 give way to waiting until the whole world repeats.

    identify      the whole question: periodic, settling, a gun or puffer, or unknown
    census        counting the objects of a settled pattern
    settling      the loop that runs a pattern and tries the proof; the lifespan
    connectivity  step 1
    shapes        running a few cells alone, with a cache of the results
    ash           steps 2 and 3
    collisions    the sliding boxes of step 3
    regions       steps 1 to 3 for objects too large or slow for `ash`
    recurrence    finding the period of a whole pattern on an engine
    bounded       the clusters of a bounded grid
    parts         the splitting of step 4
    naming        apgcodes, common names and speeds
    emitters      guns and puffers
    rule_ranges   the other rules in which a pattern works
    edges         noticing that a grid's edge has changed a pattern's fate

`_engines.soups` does the four steps again in one compiled kernel, for searches. This package takes
any deterministic rule, and is what that kernel is tested against.
"""
