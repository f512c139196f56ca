/* Reads files and directories that are already open. */
#include <linux/mman.h>

#include "system.h"

const char *next_name(struct listing *listing) {
  /* A record is inode:8 offset:8 size:2 type:1, and the name. */
  enum { SIZE_OFFSET = 16, NAME_OFFSET = 19 };
  for (;;) {
    if (listing->unread.size == 0) {
      long size = listing->directory;
      if (size >= 0) size = SYS(getdents64, listing->directory, listing->storage, sizeof listing->storage);
      if (size < 0) listing->error = size;
      if (size <= 0) return NULL;
      listing->unread = (struct bytes){listing->storage, (size_t)size};
    }
    struct bytes record = listing->unread, name = rest(record, NAME_OFFSET);
    listing->unread = rest(record, number_at(record, SIZE_OFFSET, 2));
    if (!starts_with(name, ".") || !(equals(text(name.at), ".") || equals(text(name.at), ".."))) return name.at;
  }
}

long read_all(long file, struct buffer *out) {
  while (out->size < out->capacity) {
    long size = SYS(read, file, out->at + out->size, out->capacity - out->size);
    if (size <= 0) return size;
    out->size += (size_t)size;
  }
  return -EFBIG;
}

long map_file(long file, uint64_t max_size, struct bytes *content) {
  struct stat status = {0};
  *content = MISSING;
  long error = SYS(fstat, file, &status);
  if (error || status.st_size == 0) return error;
  if ((uint64_t)status.st_size > max_size) return -EFBIG;
  long address = SYS(mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (address < 0) return address;
  *content = (struct bytes){(const char *)address, (size_t)status.st_size};
  return 0;
}

void unmap(struct bytes content) {
  if (content.size) SYS(munmap, content.at, content.size);
}

struct stat status_of(long directory, const char *name) {
  struct stat status = {0};
  SYS(newfstatat, directory, name, &status, AT_SYMLINK_NOFOLLOW);
  return status;
}

bool same_file(struct stat a, struct stat b) {
  return a.st_mode && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
