/* The two ways in: loaded into a running JVM, or at its start by -agentpath. */
#include "session.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define BACKLOG 8

struct endpoint {
    JavaVM *vm;
    int fd;
};

/* Set once, by Agent_OnLoad. */
static struct sockaddr_un own_address = {.sun_family = AF_UNIX};

/* Takes the descriptor over. The thread must not be given a signal that is meant for the JVM. */
static bool start_thread(void *(*run)(void *), JavaVM *vm, int fd)
{
    struct endpoint *endpoint = malloc(sizeof *endpoint);
    if (endpoint == NULL) {
        close(fd);
        return false;
    }
    *endpoint = (struct endpoint){vm, fd};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread;
    bool is_started = pthread_create(&thread, NULL, run, endpoint) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!is_started) {
        close(fd);
        free(endpoint);
        return false;
    }
    pthread_detach(thread);
    return true;
}

static struct endpoint take_endpoint(void *pointer)
{
    struct endpoint endpoint = *(struct endpoint *)pointer;
    free(pointer);
    pthread_setname_np(pthread_self(), "lifeguard");
    return endpoint;
}

static void *serve(void *pointer)
{
    struct endpoint endpoint = take_endpoint(pointer);
    session_serve(endpoint.vm, endpoint.fd);
    return NULL;
}

static bool is_own_user_or_root(int fd)
{
    struct ucred peer;
    socklen_t length = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void *accept_sessions(void *pointer)
{
    struct endpoint listener = take_endpoint(pointer);
    for (;;) {
        int fd = accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0 && is_own_user_or_root(fd)) {
            start_thread(serve, listener.vm, fd);
        } else if (fd >= 0) {
            close(fd);
        } else if (errno == EBADF || errno == ENOTSOCK || errno == EINVAL) {
            return NULL;
        } else {
            usleep(100 * 1000); /* out of descriptors, which may pass */
        }
    }
}

/* `options` is the path of a socket on which `lifeguard` waits. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", options != NULL ? options : "");
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && (connect(fd, &address, sizeof address) != 0 || !is_own_user_or_root(fd))) {
        close(fd);
    } else if (fd >= 0) {
        start_thread(serve, vm, fd);
    }
    /* On any other answer the JVM unloads this library, under the threads of earlier sessions. */
    return JNI_OK;
}

static bool start_listening(JavaVM *vm)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return false;
    }
    unlink(own_address.sun_path);
    if (fchmod(fd, S_IRUSR | S_IWUSR) != 0 || bind(fd, &own_address, sizeof own_address) != 0 ||
        listen(fd, BACKLOG) != 0) {
        close(fd);
        return false;
    }
    return start_thread(accept_sessions, vm, fd);
}

static void JNICALL on_vm_ready(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    (void)thread;
    JavaVM *vm = NULL;
    if ((*jni)->GetJavaVM(jni, &vm) != JNI_OK || !start_listening(vm)) {
        fprintf(stderr, "lifeguard: cannot listen on %s; the JVM goes on without the agent\n",
                own_address.sun_path);
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options;
    (void)reserved;
    snprintf(own_address.sun_path, sizeof own_address.sun_path, "/tmp/.lifeguard-agent-%d",
             (int)getpid());
    jvmtiEnv *jvmti = NULL;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
        const jvmtiEventCallbacks callbacks = {.VMInit = on_vm_ready};
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    }
    return JNI_OK;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    (void)vm;
    if (own_address.sun_path[0] != '\0') {
        unlink(own_address.sun_path);
    }
}
