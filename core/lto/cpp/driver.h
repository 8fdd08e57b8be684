// Drives llvm::lto::LTO from plain data, for `lto run` and the linker plugin. src/driver/ has the
// same structs, with what each field means. A process runs one link, and every string lasts for it.
#pragma once

#include "bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const PasslinkBytes *items;
  size_t count;
} PasslinkWords;

typedef struct {
  PasslinkBytes name, section, comdat, weak_fallback;
  uint64_t common_size;
  uint32_t common_alignment;
  /// A GlobalValue::VisibilityTypes, and a Comdat::SelectionKind or -1.
  int8_t visibility, comdat_kind;
  bool undefined, common, weak, indirect, omittable, tls, executable;
} PasslinkIrSymbol;

typedef struct {
  PasslinkBytes triple, source, coff_options;
  PasslinkWords libraries;
  size_t symbol_count;
  bool is_coff, is_elf;
} PasslinkIrFile;

typedef struct {
  bool prevailing, local, visible, exported, redefined;
} PasslinkResolution;

enum PasslinkProduct { PasslinkObjects, PasslinkAssembly, PasslinkBitcode, PasslinkNoProduct };
enum PasslinkRelocation { PasslinkByFlag, PasslinkByModule, PasslinkStatic, PasslinkPic };

typedef struct {
  PasslinkBytes file, passes, format, hotness_threshold;
  bool with_hotness;
} PasslinkRemarks;

typedef struct {
  PasslinkBytes threads, old_prefix, new_prefix, object_list, distributor, compiler;
  PasslinkWords distributor_args, compiler_first_args, compiler_args;
  bool index_only, emit_indexes, emit_imports;
} PasslinkThin;

typedef struct {
  PasslinkBytes output, cpu, pipeline, aa_pipeline, override_triple, default_triple, sample_profile,
      cs_profile, dwo_dir, stats_file, cache_dir, cache_policy, time_trace_file;
  PasslinkWords pass_plugins, saved_stages;
  PasslinkRemarks remarks;
  PasslinkThin thin;
  enum PasslinkProduct product;
  enum PasslinkRelocation relocation;
  uint32_t partitions, time_trace_granularity;
  /// The last is an LTO::LTOKind.
  uint8_t level, codegen_level, unified;
  bool vectorize, verify_input, verify_output, save_temps, temps_beside_inputs, time_trace,
      cs_instrument, freestanding, debug_pass_manager, whole_program_visibility, validate_vtables,
      vtables_have_type_info, split_sections, plain_relocations, always_emit_merged, prune_cache;
} PasslinkSettings;

typedef struct PasslinkLink PasslinkLink;

/// Registers the targets and the code generator's options.
void passlink_driver_initialize(void);
/// Exits if the words are not LLVM's options.
void passlink_driver_parse(int argc, char **argv, PasslinkBytes overview);

PasslinkBytes passlink_driver_host_triple(void);
/// Whether a signal, or passlink_abandon, is to remove the file.
void passlink_driver_mark_unfinished(PasslinkBytes path, bool);

PasslinkBytes passlink_driver_map(int file, uint64_t offset, uint64_t size, PasslinkBuffer *error);
/// Returns an lto::InputFile, or null with an error. `foreign` says that it is no kind of bitcode.
void *passlink_driver_open(PasslinkBytes name, PasslinkBytes contents, PasslinkIrFile *,
                           bool *foreign, PasslinkBuffer *error);
PasslinkIrSymbol passlink_driver_symbol(void *file, size_t index);
void passlink_driver_close(void *file);

PasslinkLink *passlink_driver_create(const PasslinkSettings *, PasslinkBuffer *error);
/// Takes the file over. There is one resolution for each of its symbols.
void passlink_driver_add(PasslinkLink *, void *file, const PasslinkResolution *);
void passlink_driver_run(PasslinkLink *, PasslinkBuffer *error);

/// Makes the folder for a module's index, and writes the path to which the suffixes are added.
void passlink_driver_index_stem(const PasslinkThin *, PasslinkBytes module, PasslinkBuffer *);
/// Writes the index that tells a backend to make an empty object.
void passlink_driver_skipping_index(PasslinkBuffer *);

// Written in Rust, and called on any thread.

void passlink_driver_produced(unsigned task, PasslinkBytes contents);
/// The severity is a DiagnosticSeverity, or 4 for an error after which LLVM cannot go on.
void passlink_driver_diagnose(uint8_t severity, PasslinkBytes message);

#ifdef __cplusplus
}
#endif
