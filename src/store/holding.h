/* Deleting a gigabyte takes Linux a fifth of a second, unless the files are still open. So they are
 * held open while RocksDB deletes them, and closed on a thread that nobody waits for. */
#pragma once

/* Holds the table files of the folder with this descriptor, which may be -1. */
struct holding *holding_begin(int folder);
void holding_end(struct holding *holding);
