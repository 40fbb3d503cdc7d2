/* Completing a command line for the shell, from the tables that parse it. */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include <stdbool.h>
#include <stdio.h>

/* words are those after "sticket", up to the one being typed, which may be
 * empty. Print what that one can become, one to a line. Returns false when it
 * names a file, which the shell completes better. */
bool complete_words(FILE *stream, int count, char **words);

#endif
