/* The graph of each user's most similar users, built plainly from a table of ratings. */
#pragma once

#include "gen/graph.h"

/* Reads lines that start with a user, an item and a rating, with tabs, commas or "::" between them.
 * Similarity is Eq. 6 with α = 4 over the geometric mean of the users' numbers of ratings, and
 * each user keeps the strongest 50. Exits if the file cannot be read. */
struct graph neighbour_graph(const char *path);
