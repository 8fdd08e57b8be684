// Finds the bitcode in a linker's input. The C API cannot read an archive.
#include "cc.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"

using namespace llvm;
using namespace passlink;

// What is wrong with a file is for the linker to say.
void passlink_cc_visit_bitcode(PasslinkBytes Path, void *Visitor) {
  auto Visit = [&](StringRef Contents) {
    if (identify_magic(Contents) == file_magic::bitcode)
      passlink_cc_see_bitcode(Visitor, bytes(Contents));
  };
  auto File = MemoryBuffer::getFile(text(Path), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!File)
    return;
  Visit((*File)->getBuffer());
  if (auto Archive = expectedToOptional(object::Archive::create(**File))) {
    Error Damaged = Error::success();
    for (const object::Archive::Child &Member : (*Archive)->children(Damaged))
      Visit(expectedToOptional(Member.getBuffer()).value_or(""));
    consumeError(std::move(Damaged));
  }
}
