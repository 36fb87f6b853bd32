/* What a cell or a row looks like, whatever the table's layout. */
#pragma once

#include "formats/rows.h"

bool cell_is_number(struct bytes text);
/* A number too large to be a rating. */
bool cell_looks_like_time(struct bytes text);
/* Whether a link's type, as site auditors write it, is a hyperlink. */
bool type_is_hyperlink(struct bytes type);

/* Data sets of graphs begin with lines such as "% 100000 943 1682". */
bool row_is_comment(const struct row *row);
/* The Netflix Prize heads each movie's ratings with a line such as "8:". */
bool row_names_movie(const struct row *row);
