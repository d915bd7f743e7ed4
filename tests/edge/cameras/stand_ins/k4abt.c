/* A stand-in for Microsoft's body tracker, with the layouts of its version 1.1.
 *
 * STAND_IN names a folder. Its file `skeletons` holds the skeletons to play. The word in its file
 * `tracker` is a mishap, which happens once. Its file `handles` gets the counts at the end.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct { int32_t orientation, mode, gpu; const char *model; } configuration;
typedef struct { float position[3], orientation[4]; int32_t confidence; } joint;
typedef struct { joint joints[32]; } skeleton;
_Static_assert(sizeof(configuration) == 24 && sizeof(skeleton) == 1024, "the documented layouts");

enum { SUCCEEDED, FAILED, TIMED_OUT };
static skeleton played[2000];
static long count, queued = -1, made, released, trackers;

static const char *path(const char *name) {
    static char text[4096];
    snprintf(text, sizeof text, "%s/%s", getenv("STAND_IN"), name);
    return text;
}

static int happens(const char *mishap) {
    char word[32] = "";
    FILE *file = fopen(path("tracker"), "r");
    if (!file) return 0;
    int is_it = fscanf(file, "%31s", word) == 1 && !strcmp(word, mishap);
    fclose(file);
    if (is_it && strcmp(mishap, "no-gpu")) unlink(path("tracker"));
    return is_it;
}

int k4abt_tracker_create(const char *calibration, configuration wanted, void **tracker) {
    int32_t depth_mode;
    memcpy(&depth_mode, calibration + 1024, sizeof depth_mode);
    if (trackers || depth_mode != 2 || wanted.model[0] != '/' || happens("no-gpu")) return FAILED;
    FILE *file = fopen(path("skeletons"), "rb");
    count = fread(played, sizeof *played, 2000, file);
    fclose(file);
    *tracker = played;
    trackers++;
    return SUCCEEDED;
}

/* The stand-in camera's handle is its frame's number; a real one is as good as any. */
int k4abt_tracker_enqueue_capture(void *tracker, void *capture, int32_t wait) {
    if (tracker != played || !capture || wait < 0 || happens("fail")) return FAILED;
    if (queued >= 0) return TIMED_OUT;
    queued = (uintptr_t)capture % count;
    return SUCCEEDED;
}

int k4abt_tracker_pop_result(void *tracker, skeleton **frame, int32_t wait) {
    if (happens("crash")) abort();
    if (happens("hang")) pause();
    if (happens("slow")) usleep(400000);
    if (tracker != played || queued < 0 || wait < 0 || happens("timeout")) return TIMED_OUT;
    *frame = malloc(sizeof **frame);
    **frame = played[queued];
    queued = -1;
    made++;
    return SUCCEEDED;
}

/* Somebody else stands two metres behind the learner, and comes first. */
uint32_t k4abt_frame_get_num_bodies(skeleton *frame) { return frame ? 2 : 0; }
uint32_t k4abt_frame_get_body_id(skeleton *frame, uint32_t index) { return frame ? 7 + index : ~0u; }

int k4abt_frame_get_body_skeleton(skeleton *frame, uint32_t index, skeleton *body) {
    *body = index ? *frame : played[0];
    for (int i = 0; i < 32 && !index; i++) body->joints[i].position[2] += 2000;
    return SUCCEEDED;
}

void k4abt_frame_release(skeleton *frame) { free(frame); released++; }
void k4abt_tracker_shutdown(void *tracker) { (void)tracker; }

void k4abt_tracker_destroy(void *tracker) {
    FILE *file = fopen(path("handles"), "w");
    fprintf(file, "%ld %ld %ld", made, released, trackers -= tracker == played);
    fclose(file);
}
