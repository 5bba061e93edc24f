"""The compiled kernel of the best-subset search.

A node has *fixed* blocks, which are in all of its subsets, and *free* ones. Branching on a free
block fixes it in a child, one level up the stack, and drops it from the node itself; so a node's
depth is its number of fixed blocks. Each node holds two views of its free terms:

- Their *residuals* on the fixed terms, by modified Gram-Schmidt. Every rss that is reported comes
  from these, so it is as accurate as a QR factorisation.
- Their *weights* b and *inverse* Gram matrix H in the model of all fixed and free terms, whose rss
  is the node's *floor*. These only prune. A term that the others all but explain would ruin H, so
  it is left out of this view and counts as costing nothing to drop, which keeps the bounds valid.
"""

from earnkeep.linear.branch_and_bound import candidates, gram_schmidt, tree
from earnkeep.linear.branch_and_bound.candidates import TIE
from earnkeep.linear.branch_and_bound.compiling import entry_point
from earnkeep.linear.branch_and_bound.gram_schmidt import DEPENDENT, with_probe
from earnkeep.linear.branch_and_bound.state import NODE, Best, Scratch, Stack

__all__ = ["DEPENDENT", "NODE", "TIE", "Best", "Scratch", "Stack", "with_probe"]

explore = entry_point(tree.explore)
try_additions = entry_point(candidates.try_additions)
offer = entry_point(candidates.offer)
project_out = entry_point(gram_schmidt.project_out)
