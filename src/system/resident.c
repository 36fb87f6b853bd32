#include "system/resident.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t resident_bytes(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second_field = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file) fclose(file);
    return second_field ? strtoul(second_field, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

void resident_trim(size_t ceiling_bytes) {
    if (resident_bytes() > ceiling_bytes) malloc_trim(0);
}
