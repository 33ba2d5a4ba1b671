"""Finding the objects that live in a rule, by running Catagolue's soups and counting their ash.

Ash is what is left when a soup has settled. The modules are:

hauls             the numbered soups, and the `Haul` of counts that they give
running           runs some soups, in the compiled soup kernel or through `any_rule`
any_rule          runs one soup in Python, for rules that the kernel does not take
guns_and_puffers  finds what makes a soup grow steadily
one_rule          adds up one rule's hauls into `results`, which `checkpoint` saves
many_rules        reduces each rule's haul to one row of a table
conway            Conway's test; `proofs` can show that a rule has no spaceship
names, words      the names of objects, and the text of reports
upgrades          converts the apgcodes in files of an older format
"""
