// Parses the script that the first argument names, prints it back, and parses broken copies of it.
#include "Luau/Parser.h"
#include "Luau/PrettyPrinter.h"
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

struct Census : Luau::AstVisitor {
  int Nodes = 0, Calls = 0;
  bool visit(Luau::AstNode *) override { return ++Nodes; }
  bool visit(Luau::AstExprCall *) override { return ++Nodes, ++Calls; }
};

void describe(const std::string &Source) {
  Luau::Allocator Allocator;
  Luau::AstNameTable Names(Allocator);
  Luau::ParseResult Result = Luau::Parser::parse(Source.data(), Source.size(), Names, Allocator);
  if (!Result.errors.empty()) {
    std::cout << Result.errors.front().getMessage() << '\n';
    return;
  }
  Census Count;
  Result.root->visit(&Count);
  std::cout << Count.Nodes << " nodes, " << Count.Calls << " calls, "
            << Luau::prettyPrint(*Result.root).size() << " bytes printed\n";
}

} // namespace

int main(int Argc, char **Argv) {
  std::stringstream Text;
  if (Argc != 2 || !(Text << std::ifstream(Argv[1]).rdbuf())) {
    std::cerr << "usage: luau SCRIPT\n";
    return 2;
  }
  std::string Source = Text.str(), Long;
  for (int Copy = 0; Copy < 200; ++Copy)
    Long += "do\n" + Source + "end\n";
  describe(Source);
  describe(Long);
  describe(Source.substr(0, Source.size() / 2));
  // The parser leaves this by an exception.
  describe("return " + std::string(2000, '('));
}
