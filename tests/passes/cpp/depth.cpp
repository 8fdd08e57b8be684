// A pass's own C++, which asks the pipeline's cached analyses.
#include "llvm/IR/Dominators.h"

using namespace llvm;

extern "C" unsigned dominator_tree_depth(FunctionAnalysisManager &Analyses, Function &F) {
  DominatorTree &Tree = Analyses.getResult<DominatorTreeAnalysis>(F);
  unsigned Depth = 0;
  for (BasicBlock &Block : F)
    if (DomTreeNode *Node = Tree.getNode(&Block))
      Depth = std::max(Depth, Node->getLevel());
  return Depth;
}
