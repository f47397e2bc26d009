/* What the comment on a member says about its length. */
#ifndef FERRY_GEN_COMMENT_H
#define FERRY_GEN_COMMENT_H

#include "source/record.h"

/* The count in "size n+1", "length n", "name[n]" or "one for each row", as an expression over
 * `integers`, a list of fields. That of the rows is the second one in "name[m][n]". NULL if
 * there is none. */
const char *count_in_comment(const Field *field, const List *integers, bool of_rows);

#endif
