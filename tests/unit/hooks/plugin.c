/* A library that the game loads late, and that still has its symbol table. */
__attribute__((visibility("default"))) int plugin_score(int points);

static volatile int bonus = 1;

__attribute__((noinline, used)) static int doubled(int points)
{
    return 2 * points + bonus;
}

int plugin_score(int points)
{
    return doubled(points) + 1000;
}
