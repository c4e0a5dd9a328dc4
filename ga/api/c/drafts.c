/* The calls of gax-drafts.h. */
#include <stdlib.h>

#include "ga/api/face.h"
#include "ga/io/draft.h"
#include "gax-drafts.h"

struct GAX_Draft {
    draft kept;
};

int GAX_Draft_open(const char *path, int is_folder, GAX_Draft **draft) {
    disk_path target;
    GRT_TRY(api_require(draft, "the place for the draft"));
    *draft = NULL;
    GRT_TRY(api_require(path, "the path"));
    GRT_TRY(path_resolve(&target, path));
    GAX_Draft *made = grt_new(1, sizeof *made);
    int status = (is_folder ? draft_open_folder : draft_open)(&made->kept, &target);
    if (status)
        free(made);
    else
        *draft = made;
    return status;
}

const char *GAX_Draft_path(const GAX_Draft *draft) { return draft ? draft->kept.path.real : NULL; }

int GAX_Draft_close(GAX_Draft *draft, int keep) {
    GRT_TRY(api_require(draft, "the draft"));
    int status = 0;
    if (keep)
        status = draft_close(&draft->kept, draft_sync(&draft->kept), true);
    else
        draft_discard(&draft->kept);
    free(draft);
    return status;
}
