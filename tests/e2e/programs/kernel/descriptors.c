#include "cases.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

static char buffer[1 << 20];
static int ends[2];

static void files(void)
{
    struct stat status, other;
    SHOW(mkdir("folder", 0700));
    int file = open("folder/file", O_RDWR | O_CREAT | O_EXCL, 0600), copy = fcntl(file, F_DUPFD_CLOEXEC, 50);
    SHOW(writev(file, (struct iovec[]){{"abc", 3}, {"", 0}, {"defg", 4}}, 3));
    SHOW(lseek(copy, -5, SEEK_CUR));
    SHOW(readv(file, (struct iovec[]){{buffer + 2, 3}, {buffer, 2}}, 2));
    puts(buffer);
    SHOW(fcntl(copy, F_GETFD));
    SHOW(fcntl(copy, F_GETFL));
    SHOW(sendfile(STDOUT_FILENO, file, &(off_t){4}, 100));
    SHOW(rename("folder/file", "folder/moved"));
    SHOW(symlink("moved", "folder/link"));
    SHOW(chdir("folder"));
    SHOW(stat("link", &status) || fstat(file, &other) || status.st_ino == other.st_ino);
    SHOW(status.st_size);
    SHOW(status.st_mode);
    SHOW(status.st_nlink);
    SHOW(status.st_uid == getuid() && status.st_gid == getgid());
    SHOW(stat("/dev/null", &other) ? -1 : (long)other.st_rdev);
    SHOW(futimens(file, (struct timespec[]){{5}, {6}}) || fstat(file, &status) ? -1 : status.st_mtime);
    SHOW(read(open(".", O_RDONLY), buffer, 1));
    SHOW(open("moved", O_DIRECTORY));
    SHOW(open("link", O_NOFOLLOW));
    SHOW(access(realpath("../folder/link", NULL), R_OK));
    SHOW(rmdir("../folder"));
    SHOW(unlink("link") || unlink("moved") || chdir("..") || rmdir("folder"));
}

static void *fill_pipe(UNUSED void *argument)
{
    long written = write(ends[1], buffer, sizeof buffer);
    close(ends[1]);
    return (void *)written;
}

static void pipes(void)
{
    long total = 0;
    char part[5000];
    SHOW(pipe(ends));
    pthread_t writer = start(fill_pipe, NULL);
    for (long size; (size = read(ends[0], part, sizeof part)) > 0;)
        total += size;
    SHOW(total);
    SHOW(join(writer));

    signal(SIGPIPE, SIG_IGN);
    SHOW(pipe2(ends, O_NONBLOCK));
    SHOW(read(ends[0], part, 1));
    SHOW(lseek(ends[0], 0, SEEK_SET));
    close(ends[0]);
    SHOW(write(ends[1], "x", 1));

    SHOW(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    SHOW(send(ends[0], "ping", 4, 0));
    SHOW(shutdown(ends[0], SHUT_WR));
    SHOW(recv(ends[1], part, sizeof part, 0));
    SHOW(recv(ends[1], part, sizeof part, 0));
    SHOW(recv(ends[0], part, sizeof part, MSG_DONTWAIT));
}

static void *signal_later(void *counter)
{
    usleep(2000);
    return (void *)(long)eventfd_write((long)counter, 3);
}

static void readiness(void)
{
    struct epoll_event events[4] = {0};
    long counter = eventfd(0, 0);
    int epoll = epoll_create1(0);
    SHOW(pipe(ends));
    SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, counter,
                   &(struct epoll_event){EPOLLIN | EPOLLET, {.u64 = 1L << 40}}));
    SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN, {.u64 = 2}}));
    SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], events));
    SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, open("/etc/passwd", O_RDONLY), events));
    start(signal_later, (void *)counter);
    SHOW(epoll_wait(epoll, events, 4, -1));
    SHOW(events[0].data.u64);
    SHOW(epoll_wait(epoll, events, 4, 1));
    SHOW(write(ends[1], "x", 1));
    SHOW(epoll_wait(epoll, events, 4, 0) + epoll_wait(epoll, events, 4, 0));

    close(ends[1]);
    struct pollfd requests[] = {{ends[0], POLLIN}, {counter, POLLIN | POLLOUT}, {epoll, POLLIN}, {900}, {-1}};
    SHOW(poll(requests, 5, -1));
    for (int i = 0; i < 5; i++)
        SHOW(requests[i].revents);

    eventfd_t value;
    fd_set set;
    SHOW(eventfd_read(counter, &value) ? 0 : value);
    FD_ZERO(&set);
    FD_SET(counter, &set);
    FD_SET(ends[0], &set);
    SHOW(select(FD_SETSIZE, &set, NULL, NULL, NULL));
    SHOW(FD_ISSET(counter, &set));
    close(ends[0]);
    SHOW(epoll_wait(epoll, events, 4, 0));
}

static void *lock_again(UNUSED void *argument)
{
    return (void *)(long)flock(open("lock", O_RDONLY), LOCK_EX);
}

static void locks(void)
{
    int file = open("lock", O_RDWR | O_CREAT, 0600), again = open("lock", O_RDWR);
    SHOW(flock(file, LOCK_EX));
    SHOW(flock(again, LOCK_SH | LOCK_NB));
    pthread_t waiter = start(lock_again, NULL);
    usleep(2000);
    SHOW(flock(file, LOCK_UN));
    SHOW(join(waiter));

    struct flock lock = {.l_type = F_WRLCK, .l_len = 10};
    SHOW(fcntl(file, F_OFD_SETLK, &lock));
    SHOW(fcntl(again, F_SETLK, &lock));
    lock.l_len = 1;
    SHOW(fcntl(again, F_GETLK, &lock) ? -1 : lock.l_len);
}

static int count_entries(const char *folder)
{
    struct dirent **entries;
    return scandir(folder, &entries, NULL, NULL);
}

static void own_folder(void)
{
    SHOW(readlink("/proc/self/exe", buffer, PATH_MAX) > 0);
    puts(basename(buffer));
    SHOW(access(realpath(buffer, NULL), X_OK));
    SHOW(read(open("/proc/self/cmdline", O_RDONLY), buffer, sizeof buffer) > 0);
    puts(buffer + strlen(buffer) + 1);
    SHOW(count_entries("/proc/self/task"));
    int before = count_entries("/proc/self/fd");
    dup2(STDOUT_FILENO, 77);
    SHOW(count_entries("/proc/self/fd") - before);
    SHOW(write(open("/dev/fd/77", O_WRONLY | O_APPEND), "again\n", 6));

    pthread_attr_t attributes;
    char *stack;
    size_t size;
    SHOW(pthread_getattr_np(pthread_self(), &attributes));
    pthread_attr_getstack(&attributes, (void **)&stack, &size);
    SHOW(stack < (char *)&size && (char *)&size < stack + size);
}

static void *write_to_fifo(UNUSED void *unused)
{
    int fifo = open("fifo", O_WRONLY);
    return (void *)(write(fifo, "named", 5) + close(fifo));
}

static void named_pipes(void)
{
    static char bytes[200000];
    unlink("fifo");
    SHOW(mkfifo("fifo", 0600));
    SHOW(open("fifo", O_WRONLY | O_NONBLOCK));
    struct pollfd request = {open("fifo", O_RDONLY | O_NONBLOCK), POLLIN, 0};
    SHOW(poll(&request, 1, 0));
    close(request.fd);
    pthread_t writer = start(write_to_fifo, NULL);
    request.fd = open("fifo", O_RDONLY);
    SHOW(join(writer));
    SHOW(poll(&request, 1, 0) + 100 * request.revents);
    SHOW(read(request.fd, bytes, sizeof bytes));
    SHOW(read(request.fd, bytes, sizeof bytes));

    int both = open("fifo", O_RDWR);
    SHOW(preadv2(both, &(struct iovec){bytes, 1}, 1, -1, RWF_NOWAIT) < 0);
    SHOW(fcntl(both, F_SETPIPE_SZ, sizeof bytes));
    SHOW(write(both, bytes, sizeof bytes));
    SHOW(fcntl(both, F_SETPIPE_SZ, 4096));
}

static void copying(void)
{
    char bytes[32] = "";
    int from = open("from", O_RDWR | O_CREAT | O_TRUNC, 0600),
        to = open("to", O_RDWR | O_CREAT | O_TRUNC, 0600), ends[2];
    off_t offset = 2;
    SHOW(pwrite(from, "abcdefgh", 8, 0) + pipe(ends));
    SHOW(copy_file_range(from, &offset, to, NULL, 3, 0) + 10 * offset);
    SHOW(splice(from, NULL, ends[1], NULL, 4, 0) + 10 * lseek(from, 0, SEEK_CUR));
    SHOW(splice(ends[0], &offset, to, NULL, 9, 0));
    SHOW(splice(ends[0], NULL, to, NULL, 9, 0));
    SHOW(splice(ends[0], NULL, to, NULL, 9, SPLICE_F_NONBLOCK));
    SHOW(sendfile(to, from, NULL, 99));
    SHOW(pread(to, bytes, sizeof bytes - 1, 0));
    puts(bytes);
}

static void linked_folder(void)
{
    char name[4096];
    mkdir("outer", 0700);
    mkdir("outer/inner", 0700);
    unlink("link");
    SHOW(symlink("outer/inner", "link") + chdir("link"));
    puts(strrchr(getcwd(name, sizeof name), '/'));
    SHOW(chdir(".."));
    puts(strrchr(getcwd(name, sizeof name), '/'));
}

static void settings(void)
{
    struct sched_param none = {0};
    SHOW(personality(ADDR_NO_RANDOMIZE) < 0 ? -1 : personality(0xffffffff));
    SHOW(setpriority(PRIO_PROCESS, 0, 19) + getpriority(PRIO_PROCESS, 0));
    SHOW(sched_get_priority_min(SCHED_FIFO) + 100 * sched_get_priority_max(SCHED_RR));
    SHOW(sched_setscheduler(0, SCHED_BATCH, &none) + sched_getscheduler(0));
    SHOW(sched_setscheduler(0, SCHED_FIFO, &none));
    SHOW(seteuid(geteuid()) + setregid(-1, getgid()));
    SHOW(prctl(PR_SET_DUMPABLE, 0) + prctl(PR_GET_DUMPABLE));
    SHOW(prctl(PR_SET_DUMPABLE, 7));
    SHOW(prctl(PR_SET_TIMERSLACK, 1234) + prctl(PR_GET_TIMERSLACK));
}

static void limits(void)
{
    SHOW(unshare(CLONE_NEWNET));
    SHOW(socket(AF_PACKET, SOCK_RAW, 0));
    SHOW(syscall(499));
    SHOW(syscall(499));
}

MAIN(CASE(files), CASE(pipes), CASE(readiness), CASE(locks), CASE(own_folder), CASE(named_pipes),
     CASE(copying), CASE(linked_folder), CASE(settings), CASE(limits))
