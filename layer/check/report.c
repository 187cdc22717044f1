#include "check/report.h"

static const struct {
    const char *name, *text;
} findings[CHECK_FINDINGS] = {
    [IPC_FINDING_NONE] = {"none", "too little has been seen to tell"},
    [IPC_FINDING_RIGHT] = {"right", "the picture is right"},
    [IPC_FINDING_BLACK_EYE] = {"black_eye", "one eye is black, or much darker than the other"},
    [IPC_FINDING_STALE_EYE] = {"stale_eye", "one eye's picture stands still"},
    [IPC_FINDING_REPEATED_EYE] = {"repeated_eye", "both eyes have the same picture"},
    [IPC_FINDING_HUD_IN_EYES] = {"hud_in_eyes", "something flat, such as the HUD, is stuck to the eyes"},
    [IPC_FINDING_WRONG_DEPTH] = {"wrong_depth", "large areas are at the wrong depth"},
    [IPC_FINDING_NOT_TRACKED] = {"not_tracked", "the scenery does not follow the head"},
};

const char *check_finding_name(uint32_t finding)
{
    return findings[finding < CHECK_FINDINGS ? finding : IPC_FINDING_NONE].name;
}

const char *check_finding_text(uint32_t finding)
{
    return findings[finding < CHECK_FINDINGS ? finding : IPC_FINDING_NONE].text;
}

void check_report_init(struct check_report *report, enum ipc_finding finding, const struct check_look *look)
{
    *report = (struct check_report){finding, check_first_finding(look->found)};
    enum ipc_finding shown = finding >= CHECK_FIRST_FAULT && look->found & CHECK_BIT(finding) ? finding : report->look;
    unsigned fault = shown >= CHECK_FIRST_FAULT ? CHECK_BIT(shown) : 0;
    report->look = shown;
    for (int i = 0; i < CHECK_CELLS; i++) {
        char *mark = &report->map[i / CHECK_SIDE][i % CHECK_SIDE];
        if (look->cells[i] & fault)
            *mark = '#';
        else
            *mark = look->cells[i] & CHECK_BIT(IPC_FINDING_RIGHT) ? '+' : '.';
    }
}
