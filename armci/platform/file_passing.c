#include "armci/platform/file_passing.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
    uint64_t key[2];
    int64_t error; /* why there is no descriptor */
    void *mapped_at;
} datagram;

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_space;

int file_socket_open(file_socket *endpoint) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof address;
    socket_address *own = &endpoint->address;
    int opened = endpoint->descriptor =
        socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (opened < 0 || bind(opened, (struct sockaddr *)&address, sizeof address.sun_family) ||
        getsockname(opened, (struct sockaddr *)&address, &length) ||
        getrandom(own->key, sizeof own->key, 0) != sizeof own->key)
        return errno;
    memcpy(own->name, address.sun_path, sizeof own->name);
    return 0;
}

int file_socket_send(const file_socket *endpoint, const socket_address *to, passed_file passed) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, to->name, sizeof to->name);
    datagram contents = {
        {to->key[0], to->key[1]}, passed.file < 0 ? -passed.file : 0, passed.mapped_at};
    descriptor_space space = {.bytes = {0}};
    space.header.cmsg_len = CMSG_LEN(sizeof passed.file);
    space.header.cmsg_level = SOL_SOCKET;
    space.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&space.header), &passed.file, sizeof passed.file);
    struct msghdr message = {.msg_name = &address,
                             .msg_namelen = sizeof address.sun_family + sizeof to->name,
                             .msg_iov = &(struct iovec){&contents, sizeof contents},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = passed.file < 0 ? 0 : sizeof space};
    if (sendmsg(endpoint->descriptor, &message, 0) >= 0) return 0;
    return errno == ETOOMANYREFS ? EAGAIN : errno; /* too many descriptors are in transit */
}

int file_socket_receive(const file_socket *endpoint, passed_file *passed) {
    datagram contents = {{0, 0}, 0, NULL};
    descriptor_space space;
    struct msghdr message = {.msg_iov = &(struct iovec){&contents, sizeof contents},
                             .msg_iovlen = 1,
                             .msg_control = &space,
                             .msg_controllen = CMSG_LEN(sizeof(int))};
    if (recvmsg(endpoint->descriptor, &message, MSG_CMSG_CLOEXEC) < 0) return errno;
    int file = -EMFILE; /* the kernel drops a descriptor that we have no room for */
    if (CMSG_FIRSTHDR(&message)) memcpy(&file, CMSG_DATA(&space.header), sizeof file);
    if (memcmp(contents.key, endpoint->address.key, sizeof contents.key) != 0) {
        if (file >= 0) close(file);
        return EAGAIN;
    }
    *passed = (passed_file){contents.error ? (int)-contents.error : file, contents.mapped_at};
    return 0;
}
