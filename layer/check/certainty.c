#include "check/certainty.h"

#include "base/util.h"

/* A look that finds something weighs more than one that rules it out, so that a fault in every other frame adds up. */
#define FOUND_WEIGHT 3
#define RULED_OUT_WEIGHT 2
/* Six looks, however slow the frames are: the layer may need a few to learn what a new draw is. */
#define SURE_WEIGHT (6 * FOUND_WEIGHT)
#define SHORTEST_FAULT_NS MILLISECONDS(350)      /* a flash or a wipe is over sooner, and dumps bring looks closer */
#define SHORTEST_UNEXPLAINED_NS WHOLE_SECONDS(2) /* and so are flames or a teleporter's glow around the head */
#define MEMORY_NS WHOLE_SECONDS(3)               /* for what no look finds again, as while the head rests */

static void weigh(struct suspicion *suspicion, bool is_found, bool is_ruled_out, int64_t time_ns)
{
    if (!is_found) {
        bool is_forgotten = time_ns - suspicion->last_ns > MEMORY_NS;
        suspicion->weight = is_forgotten ? 0 : MAX(suspicion->weight - (is_ruled_out ? RULED_OUT_WEIGHT : 0), 0);
        return;
    }
    if (!suspicion->weight)
        suspicion->first_ns = time_ns;
    suspicion->weight = MIN(suspicion->weight + FOUND_WEIGHT, SURE_WEIGHT);
    suspicion->last_ns = time_ns;
}

void certainty_add(struct certainty *certainty, const struct check_look *look, int64_t time_ns)
{
    bool finds_fault = look->found & ~CHECK_BIT(IPC_FINDING_RIGHT);
    unsigned ruled_out = look->ruled_out | (finds_fault ? CHECK_BIT(IPC_FINDING_RIGHT) : 0);
    unsigned sure = 0;
    for (unsigned finding = IPC_FINDING_RIGHT; finding < CHECK_FINDINGS; finding++) {
        struct suspicion *suspicion = &certainty->suspicions[finding];
        weigh(suspicion, look->found & CHECK_BIT(finding), ruled_out & CHECK_BIT(finding), time_ns);
        int64_t shortest_ns = look->unexplained & CHECK_BIT(finding) ? SHORTEST_UNEXPLAINED_NS : SHORTEST_FAULT_NS;
        if (suspicion->weight == SURE_WEIGHT && suspicion->last_ns - suspicion->first_ns >= shortest_ns)
            sure |= CHECK_BIT(finding) & look->found;
    }
    /* A fault keeps its name until nothing is left of it, so the finding does not flap. */
    bool fault_lasts = certainty->finding >= CHECK_FIRST_FAULT && certainty->suspicions[certainty->finding].weight;
    if (sure && !fault_lasts)
        certainty->finding = check_first_finding(sure);
}
