/* The tags of the library's own messages. MPI promises tags up to 32767. */
#ifndef ARMCI_PLATFORM_TAGS_H
#define ARMCI_PLATFORM_TAGS_H

/* On the library's own communicators. */
enum {
    TAG_COLLECTIVE = 1,  /* a signature, and the start of the data */
    TAG_COLLECTIVE_DATA, /* the rest of long data */
    TAG_NEW_GROUP,
    TAG_UNUSED /* never sent, so probing for it only lets MPI progress */
};

#endif
