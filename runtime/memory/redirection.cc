// Every reference to another library's function is a word that a relocation names. Those words are
// written again, in tables and in data alike, so that two pointers to one function stay equal.
// For files that are loaded later, the symbol that they will be bound to is changed too.
#include "runtime/memory/redirection.h"

#include "runtime/memory/system.h"

#include <algorithm>
#include <utility>

#include <dlfcn.h>
#include <link.h>

// Weak, so that a static executable links without them.
#pragma weak dlerror
#pragma weak dlsym

namespace tacit::runtime {
namespace {

using Redirections = std::span<const Redirection>;

class Image {
public:
  explicit Image(const dl_phdr_info& info)
      : base_(info.dlpi_addr), headers_(info.dlpi_phdr, info.dlpi_phnum) {}

  void redirect(Redirections redirections) const {
    for (const auto& [table, bytes] : {std::pair(DT_RELA, DT_RELASZ), {DT_JMPREL, DT_PLTRELSZ}}) {
      for (const ElfW(Rela) & each :
           std::span(pointer<ElfW(Rela)>(table), value(bytes) / sizeof(ElfW(Rela)))) {
        if (ELF64_R_TYPE(each.r_info) == copy_relocation) {
          redirect_copy(each, redirections);
        } else if (ELF64_R_SYM(each.r_info) != 0 && each.r_addend == 0) {
          redirect(each, redirections);
        }
      }
    }
  }

  void redirect_definitions(Redirections redirections) const {
    for (const Redirection& each : redirections) {
      for (const ElfW(Sym) & symbol : holds(each.from) ? symbols() : Symbols()) {
        if (base_ + symbol.st_value == each.from && are_same(each.name, names_ + symbol.st_name)) {
          write(address_of(&symbol.st_value), each.to - base_);
        }
      }
    }
  }

  /// The value of its symbol of that name, among the defined or the undefined ones, or 0.
  [[nodiscard]] uintptr_t value_of(const char* name, bool is_defined) const {
    const Symbols all = symbols();
    const auto found = std::ranges::find_if(all, [&](const ElfW(Sym) & each) {
      return (each.st_shndx != SHN_UNDEF) == is_defined && are_same(name, names_ + each.st_name);
    });
    return found == all.end() ? 0 : base_ + found->st_value;
  }

  [[nodiscard]] bool holds(uintptr_t address) const {
    return header_at(address, PT_LOAD) != nullptr;
  }

  [[nodiscard]] bool refers_to(const char* prefix) const {
    const std::span all(pointer<ElfW(Rela)>(DT_RELA), value(DT_RELASZ) / sizeof(ElfW(Rela)));
    return std::ranges::any_of(all, [&](const ElfW(Rela) & each) {
      return begins_with(names_ + symbols_[ELF64_R_SYM(each.r_info)].st_name, prefix);
    });
  }

  [[nodiscard]] const ElfW(Phdr) * header_at(uintptr_t address, uint32_t type) const {
    const auto found = std::ranges::find_if(headers_, [&](const ElfW(Phdr) & each) {
      return each.p_type == type && address - base_ - each.p_vaddr < each.p_memsz;
    });
    return found == headers_.end() ? nullptr : &*found;
  }

private:
  using Symbols = std::span<const ElfW(Sym)>;

  /// Only a hash table says how many there are. GNU's has a head, a Bloom filter, buckets that hold
  /// the first symbol of each chain, and the chains, in which an odd word is the last.
  [[nodiscard]] Symbols symbols() const {
    if (value(DT_GNU_HASH) == 0) {
      return {symbols_, value(DT_HASH) == 0 ? 0 : pointer<uint32_t>(DT_HASH)[1]};
    }
    struct Head {
      uint32_t bucket_count;
      uint32_t first_hashed;
      uint32_t filter_words;
      uint32_t filter_shift;
    };
    const Head* head = pointer<Head>(DT_GNU_HASH);
    const std::span buckets(
        at_address<uint32_t>(address_of(head + 1) + head->filter_words * sizeof(uintptr_t)),
        head->bucket_count);
    uint32_t last = buckets.empty() ? 0 : std::ranges::max(buckets);
    if (last < head->first_hashed) {
      return {symbols_, head->first_hashed};
    }
    for (const uint32_t* chains = buckets.data() + buckets.size();
         chains[last - head->first_hashed] % 2 == 0;) {
      ++last;
    }
    return {symbols_, last + 1};
  }

  static uintptr_t value_in(const ElfW(Dyn) * entry, int tag) {
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
      ++entry;
    }
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  }

  [[nodiscard]] uintptr_t value(int tag) const {
    const auto dynamic = std::ranges::find(headers_, uint32_t{PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    return dynamic == headers_.end()
               ? 0
               : value_in(at_address<ElfW(Dyn)>(base_ + dynamic->p_vaddr), tag);
  }

  /// The loader has added the base to these, unless the table is read-only.
  template <typename T>
  [[nodiscard]] const T* pointer(int tag) const {
    const uintptr_t address = value(tag);
    return at_address<T>(address < base_ ? base_ + address : address);
  }

  void redirect(const ElfW(Rela) & relocation, Redirections redirections) const {
    const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
    const auto found = std::ranges::find_if(redirections, [&](const Redirection& each) {
      return are_same(each.name, names_ + symbol.st_name);
    });
    const uintptr_t address = base_ + relocation.r_offset;
    const ElfW(Phdr)* segment = found == redirections.end() ? nullptr : header_at(address, PT_LOAD);
    if (segment == nullptr || (segment->p_flags & PF_W) == 0) {
      return;
    }
    const auto bound = load<uintptr_t>(at_address(address));
    const bool is_unbound = ELF64_R_TYPE(relocation.r_info) == call_relocation && holds(bound) &&
                            symbol.st_shndx == SHN_UNDEF;
    if (bound == found->from || is_unbound) {
      write(address, found->to);
    }
  }

  /// An executable has its own copy of each variable of a library's that it names.
  void redirect_copy(const ElfW(Rela) & relocation, Redirections redirections) const {
    const uintptr_t begin = base_ + relocation.r_offset;
    const uintptr_t end = begin + symbols_[ELF64_R_SYM(relocation.r_info)].st_size;
    for (uintptr_t at = begin; at + sizeof at <= end; at += sizeof at) {
      const auto found =
          std::ranges::find(redirections, load<uintptr_t>(at_address(at)), &Redirection::from);
      if (found != redirections.end()) {
        write(at, found->to);
      }
    }
  }

  void write(uintptr_t address, uintptr_t word) const {
    // The loader protects only the whole pages of that segment.
    const size_t bytes = system_page_bytes();
    const uintptr_t page = __builtin_align_down(address, bytes);
    const uint32_t flags = header_at(address, PT_LOAD)->p_flags;
    const bool is_protected =
        (flags & PF_W) == 0 || header_at(page + bytes - 1, PT_GNU_RELRO) != nullptr;
    const auto protect = [&](long more) {
      const long rights = PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0) | more;
      return enter_kernel(SYS_mprotect,
                          {static_cast<long>(page), static_cast<long>(bytes), rights}) == 0;
    };
    if (!is_protected || protect(PROT_WRITE)) {
      store(at_address(address), word);
    }
    if (is_protected) {
      protect(0);
    }
  }

  static bool are_same(const char* a, const char* b) {
    for (; *a == *b && *a != '\0'; ++a, ++b) {
    }
    return *a == *b;
  }

  static bool begins_with(const char* text, const char* prefix) {
    for (; *text == *prefix && *prefix != '\0'; ++text, ++prefix) {
    }
    return *prefix == '\0';
  }

  uintptr_t base_;
  std::span<const ElfW(Phdr)> headers_;
  const ElfW(Sym) * symbols_ = pointer<ElfW(Sym)>(DT_SYMTAB);
  const char* names_ = pointer<char>(DT_STRTAB);
};

int count_loads(dl_phdr_info* info, size_t /*size*/, void* loads) {
  *static_cast<uint64_t*>(loads) = info->dlpi_adds;
  return 1; // every image gives the same count
}

struct Job {
  Redirections redirections;
  Reach reach;
};

int redirect_image(dl_phdr_info* info, size_t /*size*/, void* data) {
  const Job& job = *static_cast<Job*>(data);
  const Image image(*info);
  if (job.reach == Reach::runtime || !image.holds(reinterpret_cast<uintptr_t>(redirect_image))) {
    image.redirect(job.redirections);
  }
  if (job.reach == Reach::later_libraries) {
    image.redirect_definitions(job.redirections);
  }
  return 0;
}

} // namespace

void* find_symbol(const char* name, Search search) {
  if (&dlsym == nullptr) {
    return nullptr;
  }
  void* symbol = dlsym(search == Search::everywhere ? RTLD_DEFAULT : RTLD_NEXT, name);
  if (symbol == nullptr && &dlerror != nullptr) {
    dlerror(); // the program must not find this error
  }
  return symbol;
}

uintptr_t definition_behind(const char* name, uintptr_t address) {
  struct Query {
    const char* name;
    uintptr_t address;
    bool is_stub;
  } query{name, address, false};
  const auto search = [](dl_phdr_info* info, size_t /*size*/, void* data) {
    Query& wanted = *static_cast<Query*>(data);
    const Image image(*info);
    if (!wanted.is_stub) { // the executable comes first
      wanted.is_stub = info->dlpi_addr == 0 && image.holds(wanted.address) &&
                       image.value_of(wanted.name, /*is_defined=*/false) == wanted.address;
      return wanted.is_stub ? 0 : 1;
    }
    wanted.address = image.value_of(wanted.name, /*is_defined=*/true);
    return wanted.address != 0 ? 1 : 0;
  };
  dl_iterate_phdr(search, &query);
  return query.address;
}

bool is_referred_to(const char* prefix) {
  const auto search = [](dl_phdr_info* info, size_t /*size*/, void* wanted) {
    return Image(*info).refers_to(*static_cast<const char**>(wanted)) ? 1 : 0;
  };
  return dl_iterate_phdr(search, static_cast<void*>(&prefix)) != 0;
}

bool Redirector::has_new_libraries() const {
  uint64_t loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  return loads != loads_;
}

void Redirector::redirect_calls(Redirections redirections) {
  if (has_new_libraries()) {
    dl_iterate_phdr(count_loads, &loads_);
    Job job{redirections, reach_};
    dl_iterate_phdr(redirect_image, &job);
  }
}

} // namespace tacit::runtime
