/* The tags of the library's own messages. MPI promises tags up to 32767. */
#ifndef ARMCI_PLATFORM_TAGS_H
#define ARMCI_PLATFORM_TAGS_H

/* On a group's communicator. */
enum {
    TAG_COLLECTIVE = 1,  /* the record that the leaders of two nodes exchange */
    TAG_COLLECTIVE_DATA, /* the pieces of a broadcast or of a long reduction */
    TAG_NEW_GROUP,
    TAG_UNUSED /* never sent, so probing for it only lets MPI progress */
};

#endif
