// Uses the current folder, which starts with data/input and data/link, and prints every result.
// The output is compared with that of Linux, so it shows nothing that differs between file systems.
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#define SHOW(call) show(#call, (errno = 0, (long)(call)))

static long show(const char *call, long result) {
  printf("%s: %ld %s\n", call, result, result < 0 ? strerrorname_np(errno) : "");
  return result;
}

static void describe(const char *path) {
  struct stat s;
  struct statx x;
  char text[64] = "";
  if (show(path, lstat(path, &s)) < 0) return;
  statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, &x);
  printf("  mode %o, statx agrees %d", s.st_mode,
         x.stx_mode == s.st_mode && x.stx_ino == s.st_ino && x.stx_size == s.st_size &&
             x.stx_mtime.tv_sec == s.st_mtime && x.stx_nlink == s.st_nlink);
  if (S_ISLNK(s.st_mode)) readlink(path, text, sizeof text - 1);
  if (S_ISREG(s.st_mode)) {
    int fd = open(path, O_RDONLY);
    for (long i = read(fd, text, sizeof text - 1); i-- > 0;) text[i] = text[i] ? text[i] : '_';
    close(fd);
  }
  if (!S_ISDIR(s.st_mode)) printf(", %d links, %d bytes: %s", (int)s.st_nlink, (int)s.st_size, text);
  puts("");
}

static void list(const char *path) {
  struct dirent **entries;
  int count = scandir(path, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) printf("%s ", entries[i]->d_name);
  puts("");
}

static void opening(void) {
  SHOW(open("", O_RDONLY));
  SHOW(open("missing/new", O_CREAT | O_WRONLY, 0666));
  SHOW(open("data/input/x", O_RDONLY));
  SHOW(open("data/input/", O_RDONLY));
  SHOW(open("data/input", O_RDONLY | O_DIRECTORY));
  SHOW(open("data/link", O_RDONLY | O_NOFOLLOW));
  SHOW(open("data/link", O_CREAT | O_EXCL | O_WRONLY, 0666));
  SHOW(open("data", O_WRONLY));
  SHOW(open("new/", O_CREAT | O_WRONLY, 0666));
  int folder = open("data", O_RDONLY | O_DIRECTORY), place = open("data/link", O_PATH | O_NOFOLLOW);
  char text[16] = "";
  SHOW(read(folder, text, 1));
  SHOW(read(place, text, 1));
  SHOW(readlinkat(place, "", text, sizeof text));
  SHOW(faccessat(folder, "../data/./link", R_OK | W_OK, 0));
  SHOW(access("data/input", X_OK));
  SHOW(access("data/input", 64));
  SHOW(openat(place, "x", O_RDONLY));
  SHOW(openat(999, "x", O_RDONLY));
  SHOW(fstatat(folder, "input", &(struct stat){}, 1));
  SHOW(statvfs("data", &(struct statvfs){}));
}

static void transfers(void) {
  char text[16] = "";
  int count;
  SHOW(umask(027) >= 0);
  int fd = open("out", O_CREAT | O_RDWR | O_CLOEXEC, 0666), input = open("data/link", O_RDONLY);
  SHOW(write(fd, "abcdef", 6));
  SHOW(pwrite(fd, "XY", 2, 9));
  SHOW(pwritev(fd, (struct iovec[]){{"1", 1}}, 1, 1));
  SHOW(preadv(fd, &((struct iovec){text, 4}), 1, 9));
  SHOW(lseek(fd, 0, SEEK_CUR));
  SHOW(ioctl(fd, FIONREAD, &count) + count);
  SHOW(lseek(fd, -1, SEEK_SET));
  SHOW(lseek(fd, 99, SEEK_DATA));
  SHOW(pread(fd, text, 4, -1));
  SHOW(fcntl(fd, F_SETFL, O_APPEND));
  SHOW(write(fd, "end", 3));
  SHOW(fcntl(fd, F_GETFL) & (O_ACCMODE | O_APPEND | O_CREAT));
  SHOW(fcntl(fd, F_SETFL, 0));
  SHOW(sendfile(fd, input, NULL, 100));
  SHOW(fsync(fd));
  describe("out");
  SHOW(ftruncate(fd, 3) + ftruncate(fd, 5) + posix_fallocate(fd, 0, 7));
  SHOW(ftruncate(input, 0));
  SHOW(write(input, "x", 1));
  describe("out");
  SHOW(write(open("data/input", O_WRONLY | O_APPEND), "+", 1));
  SHOW(pread(input, text, sizeof text, 0));
  SHOW(unlink("out") + pread(fd, text, sizeof text, 0));
  int size = 17 << 20;
  char *large = calloc(size, 1);
  SHOW(pwrite(fd, large, size, 0));
  SHOW(pread(fd, large, size, 0));
  SHOW(fcntl(fd, F_GETFD));
  SHOW(dup2(fd, fd) - fd + fcntl(fd, F_GETFD));
  SHOW(fcntl(dup(fd), F_GETFD));
  SHOW(dup3(fd, fd, 0));
  SHOW(dup3(fd, 99, O_NONBLOCK));
  SHOW(pipe2((int[2]){}, O_APPEND));
  SHOW(ioctl(fd, TIOCGWINSZ, text));
  int other = open("data/input", O_RDONLY);
  SHOW(flock(input, LOCK_SH) + flock(other, LOCK_SH));
  SHOW(flock(other, LOCK_EX | LOCK_NB));
  SHOW(close(input) + flock(other, LOCK_EX | LOCK_NB));
  SHOW(fcntl(other, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
  SHOW(fcntl(other, F_SETLK, &(struct flock){.l_type = F_RDLCK}));
}

static void names(void) {
  SHOW(mkdir("a", 0777) + mkdir("a/b/", 0700) + close(creat("a/b/f", 0644)));
  SHOW(mkdir("a", 0777));
  SHOW(rmdir("a"));
  SHOW(rmdir("a/b/f"));
  SHOW(rmdir("a/."));
  SHOW(unlink("a"));
  SHOW(unlinkat(AT_FDCWD, "a", 1));
  SHOW(rename("a", "a/b/c"));
  SHOW(rename("a/b/f", "a"));
  SHOW(rename("a", "data/input"));
  SHOW(rename("a/b", "data"));
  SHOW(rename("missing", "x"));
  SHOW(renameat2(AT_FDCWD, "a/b/f", AT_FDCWD, "data/input", RENAME_NOREPLACE));
  SHOW(symlink("loop", "loop") + open("loop", O_RDONLY));
  SHOW(symlink("a/b", "short") + symlink("made", "dangling"));
  SHOW(write(open("dangling", O_CREAT | O_WRONLY, 0600), "through", 7));
  SHOW(rmdir("short/"));
  SHOW(link("made", "short/../second") + link("made", "third") + unlink("made"));
  SHOW(link("a", "fourth"));
  SHOW(chmod("third", 0604) + truncate("a/second", 4));
  SHOW(utimensat(AT_FDCWD, "third", ((struct timespec[]){{0, UTIME_OMIT}, {86400, 0}}), 0));
  struct stat status;
  SHOW(stat("a/second", &status) + status.st_mtime);
  SHOW(rename("data", "a/moved") + rename("third", "short/f"));
  SHOW(chdir("short") + access("../moved/untouched", R_OK));
  puts(strrchr(getcwd(NULL, 0), '/'));
  SHOW(mkdir("gone", 0777) + chdir("gone") + rmdir("../gone") + creat("x", 0666));
  SHOW(chdir("../../.."));
  list(".");
  list("a/moved");
  describe("a");
  describe("a/b/f");
  describe("a/moved/link");
  describe("data");
}

static void mappings(void) {
  int both = PROT_READ | PROT_WRITE, fd = open("mapped", O_CREAT | O_RDWR, 0666);
  int input = open("a/moved/input", O_RDONLY);
  SHOW(mmap(NULL, 1, both, MAP_SHARED, input, 0));
  SHOW(mprotect(mmap(NULL, 1, PROT_READ, MAP_SHARED, input, 0), 1, both));
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open("mapped", O_WRONLY), 0));
  char *copy = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, input, 0);
  mprotect(copy, 1, both);
  copy[0] = '#';
  puts(copy);
  describe("a/moved/input");
  SHOW(*(char *)mmap(NULL, 1, both, MAP_PRIVATE, open("/dev/zero", O_RDWR), 0));
  ftruncate(fd, 8);
  char *shared = mmap(NULL, 4096, both, MAP_SHARED, fd, 0);
  strcpy(shared, "stored");
  describe("mapped");
  shared[0] = 'S';
  pwrite(fd, "OR", 2, 2);
  puts(shared);
  pwrite(fd, "far", 3, 8192);
  shared = mremap(shared, 4096, 3 * 4096, MREMAP_MAYMOVE);
  puts(shared + 8192);
  shared[1] = 'T';
  close(fd);
  SHOW(munmap(shared, 4096));
  describe("mapped");
  // Only the end of the process stores this.
  shared[8192] = 'F';
}

int main(void) {
  opening();
  transfers();
  names();
  mappings();
}
