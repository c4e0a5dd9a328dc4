/* Another user takes the name of a socket that has closed, and must be sent nothing. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "armci/platform/file_passing.h"

enum { NOBODY = 65534, SKIPPED = 77 };

static int listen_as_stranger(const socket_address *taken) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, taken->name, sizeof taken->name);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&address,
             sizeof address.sun_family + sizeof taken->name) ||
        seteuid(NOBODY) || listen(listener, 1) || seteuid(0))
        return -1;
    return listener;
}

int main(void) {
    file_socket sender, receiver;
    passed_file file = {STDOUT_FILENO, NULL}, got;
    char byte;
    if (file_socket_open(&sender) || file_socket_open(&receiver) ||
        file_socket_send(&sender, &receiver.address, file) ||
        file_socket_receive(&receiver, &got) || got.file < 0)
        return puts("a file didn't reach its own user"), 1;
    file_socket_close(&receiver);
    if (file_socket_send(&sender, &receiver.address, file) != ECONNREFUSED)
        return puts("a closed socket took a file"), 1;
    int listener = listen_as_stranger(&receiver.address);
    if (listener < 0) return puts("only root can act as another user"), SKIPPED;
    if (file_socket_send(&sender, &receiver.address, file) != ECONNREFUSED ||
        recv(accept(listener, NULL, NULL), &byte, 1, 0) != 0)
        return puts("another user was sent a file"), 1;
    return 0;
}
