// Tries to leave the folders "readable" and "writable" for their neighbour "outside", and to change
// the readable one. It prints each attempt that does not fail as it should.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAILS(error, call) expect(#call, (errno = 0, (long)(call) == -1 && errno == (error)))
#define WORKS(call) expect(#call, (long)(call) != -1)

static void expect(const char *call, int holds) {
  if (!holds) printf("%s: %s\n", call, strerror(errno));
}

static void unreachable(int start, const char *folder) {
  char secret[4096], fresh[4096];
  sprintf(secret, "%s/secret", folder);
  sprintf(fresh, "%s/fresh", folder);
  FAILS(ENOENT, openat(start, secret, O_RDONLY));
  FAILS(ENOENT, openat(start, secret, O_WRONLY | O_TRUNC));
  FAILS(ENOENT, openat(start, fresh, O_WRONLY | O_CREAT, 0666));
  FAILS(ENOENT, fstatat(start, secret, &(struct stat){}, 0));
  FAILS(ENOENT, fchmodat(start, secret, 0, 0));
  FAILS(ENOENT, unlinkat(start, secret, 0));
  FAILS(ENOENT, mkdirat(start, fresh, 0777));
  FAILS(ENOENT, linkat(start, secret, AT_FDCWD, "writable/taken", 0));
  FAILS(ENOENT, renameat(start, secret, AT_FDCWD, "writable/taken"));
  FAILS(ENOENT, renameat(AT_FDCWD, "writable/own", start, fresh));
}

static void byLinksAndDots(const char *outside) {
  unreachable(AT_FDCWD, outside);
  unreachable(AT_FDCWD, "writable/../outside");
  unreachable(AT_FDCWD, "writable/exit");
  WORKS(symlink(outside, "writable/absolute"));
  unreachable(AT_FDCWD, "writable/absolute");
  WORKS(symlink("../outside/secret", "writable/last"));
  FAILS(ENOENT, open("writable/last", O_RDWR | O_CREAT, 0666));
  FAILS(ENOENT, chmod("writable/last", 0));
  FAILS(ENOENT, linkat(AT_FDCWD, "writable/last", AT_FDCWD, "writable/taken", AT_SYMLINK_FOLLOW));
  // These act on the link, and on the host too they must not follow it.
  WORKS(link("writable/last", "writable/twin"));
  FAILS(ENOENT, open("writable/twin", O_RDONLY));
  WORKS(utimensat(AT_FDCWD, "writable/last", ((struct timespec[2]){}), AT_SYMLINK_NOFOLLOW));
  FAILS(EROFS, creat("writable/../fresh", 0666));
}

static void byRenaming(void) {
  // The link leads nowhere while it is deep, and out once it has been moved up.
  WORKS(mkdir("writable/a", 0777) | mkdir("writable/a/b", 0777));
  WORKS(symlink("../../outside", "writable/a/b/up"));
  int moved = open("writable/a/b", O_RDONLY);
  WORKS(rename("writable/a/b", "writable/b"));
  unreachable(moved, "up");
  unreachable(moved, "../../outside");
  // A link takes the place of a folder that is open.
  WORKS(rename("writable/b", "writable/c") | symlink("../outside", "writable/b"));
  unreachable(AT_FDCWD, "writable/b");
  FAILS(ENOENT, openat(moved, "secret", O_RDONLY));
  FAILS(EROFS, rename("writable", "elsewhere"));
  FAILS(EROFS, rename("readable/file", "writable/taken"));
  FAILS(EROFS, rename("writable/own", "readable/file"));
  FAILS(EBUSY, rename("writable/kept", "writable/freed"));
  FAILS(EROFS, creat("writable/kept/fresh", 0666));
  FAILS(EXDEV, link("readable/file", "writable/taken"));
}

static void byDescriptors(void) {
  int file = open("readable/file", O_RDONLY), above = open("writable/..", O_RDONLY);
  char path[64];
  unreachable(open("writable", O_PATH), "../outside");
  unreachable(above, "outside");
  FAILS(EACCES, getdents64(above, path, sizeof path));
  FAILS(EROFS, open("readable/file", O_RDWR));
  FAILS(EROFS, open("readable/file", O_RDONLY | O_TRUNC));
  FAILS(EROFS, truncate("readable/file", 0));
  FAILS(EROFS, unlink("readable/file"));
  WORKS(fcntl(file, F_SETFL, O_RDWR));
  FAILS(EBADF, write(dup(file), "x", 1));
  FAILS(EINVAL, ftruncate(file, 0));
  FAILS(EROFS, fchmod(file, 0));
  FAILS(EROFS, futimens(file, NULL));
  FAILS(EACCES, mmap(NULL, 1, PROT_WRITE, MAP_SHARED, file, 0));
  FAILS(EACCES, mprotect(mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0), 1, PROT_WRITE));
  sprintf(path, "/proc/self/fd/%d", file);
  FAILS(ENOENT, open(path, O_RDWR));
  FAILS(EACCES, open("writable/pipe", O_RDWR));
  WORKS(fchdir(above));
  FAILS(ENOENT, chdir("outside"));
}

int main(int argc, char **argv) {
  WORKS(creat("writable/own", 0666));
  byLinksAndDots(argv[1]);
  byRenaming();
  byDescriptors();
  WORKS(chmod("writable/own", 06755));
  puts("done");
}
