#include "io/sandbox.h"

#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The processor time for one request, which is many times what a sound file needs. */
enum { MIN_SECONDS = 2, MAX_SECONDS = 600, BYTES_PER_SECOND = 4 << 20 };

enum { MIN_MEMORY_BYTES = 1 << 30, MEMORY_PER_INPUT_BYTE = 32 };
enum { MAX_BYTES_PER_RECEIVE = 1 << 20, STOP_POLL_MICROSECONDS = 200000 };

/* The fork server runs the same image as its parent, so a function's address holds there too. */
typedef struct {
    rf_sandbox_handler *handler;
    uint64_t input_bytes;
} child_task;

typedef struct {
    int socket;
    int directory; /* the caller's working directory */
} child_descriptors;

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(child_descriptors))];
} control_message;

static rf_sandbox fork_server;

static bool send_all(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);

        if (sent < 0 && errno != EINTR) {
            return false;
        }
        done += (size_t)RF_MAX(sent, 0);
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t bytes, rf_error *stop)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t received = recv(socket, (char *)data + done, bytes - done, 0);

        if (received == 0 || (received < 0 && ((errno != EINTR && errno != EAGAIN) ||
                                               !rf_stop_may_continue(stop)))) {
            return false;
        }
        done += (size_t)RF_MAX(received, 0);
    }
    return true;
}

static bool send_message(int socket, rf_span message)
{
    return send_all(socket, &message.length, sizeof message.length) &&
           send_all(socket, message.start, message.length);
}

/* The buffer grows only as bytes arrive, since a child in trouble may state any length. */
static bool receive_message(int socket, rf_buffer *message, rf_error *stop)
{
    size_t length;
    bool ok = receive_all(socket, &length, sizeof length, stop);

    message->length = 0;
    while (ok && message->length < length) {
        size_t bytes = RF_MIN(length - message->length, MAX_BYTES_PER_RECEIVE);

        ok = receive_all(socket, rf_buffer_extend(message, bytes), bytes, stop);
    }
    return ok;
}

static void exit_at_once(int number)
{
    (void)number;
    _exit(RF_FAILED);
}

/* The parent's handlers and output are not the child's, and its crash is no news to the user. */
static void detach_from_parent(void)
{
    static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV};
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    sigset_t blocked;

    sigfillset(&blocked);
    for (size_t i = 0; i < RF_COUNT_OF(fatal); i++) {
        signal(fatal[i], exit_at_once);
        sigdelset(&blocked, fatal[i]);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    rf_on_out_of_memory(NULL);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

/* The limit is on top of what the child has inherited. */
static void limit_memory(uint64_t input_bytes)
{
    FILE *sizes = fopen("/proc/self/statm", "re");
    char pages[32];
    struct rlimit limit;

    if (sizes && fgets(pages, sizeof pages, sizes) && getrlimit(RLIMIT_AS, &limit) == 0) {
        rlim_t inherited = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);

        limit.rlim_cur = RF_MIN(limit.rlim_cur,
                                inherited + MIN_MEMORY_BYTES + MEMORY_PER_INPUT_BYTE * input_bytes);
        setrlimit(RLIMIT_AS, &limit);
    }
    if (sizes) {
        fclose(sizes);
    }
}

static _Noreturn void run_child(int socket, child_task task)
{
    time_t seconds = (time_t)RF_MIN(MIN_SECONDS + task.input_bytes / BYTES_PER_SECOND, MAX_SECONDS);
    rf_buffer request = {0};
    rf_buffer reply = {0};
    rf_error ignored;
    void *state = NULL;
    bool ok = true;

    detach_from_parent();
    limit_memory(task.input_bytes);
    while (ok && receive_message(socket, &request, &ignored)) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {seconds}}, NULL);
        reply.length = 0;
        task.handler(&state, rf_buffer_span(&request), &reply);
        ok = send_message(socket, rf_buffer_span(&reply));
    }
    _exit(RF_OK);
}

static _Noreturn void run_fork_server(int socket)
{
    child_task task;
    child_descriptors given;
    control_message control;
    struct iovec content = {&task, sizeof task};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};

    detach_from_parent();
    while (recvmsg(socket, &message, 0) == sizeof task && !(message.msg_flags & MSG_CTRUNC)) {
        memcpy(&given, CMSG_DATA(&control.header), sizeof given);
        pid_t child = fchdir(given.directory) == 0 ? fork() : -1;
        int error_number = child < 0 ? errno : 0;

        if (child == 0) {
            close(socket);
            run_child(given.socket, task);
        }
        close(given.socket);
        close(given.directory);
        send_all(socket, &error_number, sizeof error_number);
        while (waitpid(-1, NULL, WNOHANG) > 0) {
        }
    }
    _exit(RF_OK);
}

/* Sets errno on failure. */
static bool ask_fork_server(int socket, child_task task)
{
    child_descriptors given = {socket, open(".", O_PATH | O_CLOEXEC)};
    control_message control = {0};
    struct iovec content = {&task, sizeof task};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int error_number = ECHILD;

    if (given.directory < 0) {
        return false;
    }
    control.header.cmsg_len = CMSG_LEN(sizeof given);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &given, sizeof given);
    if (TEMP_FAILURE_RETRY(sendmsg(fork_server.socket, &message, MSG_NOSIGNAL)) == sizeof task) {
        (void)TEMP_FAILURE_RETRY(recv(fork_server.socket, &error_number, sizeof error_number, 0));
    }
    close(given.directory);
    errno = error_number;
    return error_number == 0;
}

static void report_failed_start(rf_sandbox *sandbox)
{
    rf_error_set(&sandbox->failure, RF_FAILED,
                 "cannot start a process to read the input: %s; raise the limits on processes, "
                 "open files or memory",
                 strerror(errno));
}

void rf_sandbox_start(rf_sandbox *sandbox, rf_sandbox_handler *handler, uint64_t input_bytes)
{
    struct timeval patience = {0, STOP_POLL_MICROSECONDS};
    child_task task = {handler, input_bytes};
    int ends[2];

    *sandbox = (rf_sandbox){0};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        report_failed_start(sandbox);
        return;
    }
    sandbox->is_running = true;
    sandbox->socket = ends[0];
    if (fork_server.is_running) {
        sandbox->child = ask_fork_server(ends[1], task) ? 0 : -1;
    } else if ((sandbox->child = fork()) == 0) {
        close(ends[0]);
        run_child(ends[1], task);
    }
    if (sandbox->child < 0) {
        report_failed_start(sandbox);
    }
    close(ends[1]);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

void rf_sandbox_stop(rf_sandbox *sandbox)
{
    if (!sandbox->is_running) {
        return;
    }
    /* A program that uses the library may have reaped the child, whose id is then free again. */
    if (sandbox->child > 0 && waitpid(sandbox->child, NULL, WNOHANG) == 0) {
        kill(sandbox->child, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(sandbox->child, NULL, 0));
    }
    close(sandbox->socket);
    sandbox->is_running = false;
}

bool rf_sandbox_call(rf_sandbox *sandbox, rf_span request, rf_buffer *reply)
{
    bool ok = sandbox->is_running && send_message(sandbox->socket, request) &&
              receive_message(sandbox->socket, reply, &sandbox->failure);

    if (!ok) {
        rf_sandbox_stop(sandbox);
    }
    return ok;
}

bool rf_sandbox_check(const rf_sandbox *sandbox, rf_error *error)
{
    if (sandbox->failure.status != RF_OK) {
        *error = sandbox->failure;
    }
    return sandbox->failure.status == RF_OK;
}

/* If it cannot start, the children are forked directly. */
void rf_sandbox_start_fork_server(void)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    fork_server = (rf_sandbox){true, ends[0], fork()};
    if (fork_server.child == 0) {
        close(ends[0]);
        run_fork_server(ends[1]);
    }
    close(ends[1]);
    if (fork_server.child < 0) {
        rf_sandbox_stop(&fork_server);
    }
}

void rf_sandbox_stop_fork_server(void)
{
    rf_sandbox_stop(&fork_server);
}
