/* The program that plays the instrument, and the numbered lines that pass to and from it. */
#ifndef MV_COMMAND_PROGRAM_H
#define MV_COMMAND_PROGRAM_H

#include <matevo/host.h>

typedef struct command_program command_program;

/* `words` is the list of the program and its arguments; no shell sees them. */
mv_status command_program_start(const mv_host *host, const mv_value *words, const char *folder,
                                command_program **program, mv_error *error);
/* Closes the program's input, and kills it unless it exits within `patience`. Accepts NULL. */
void command_program_stop(command_program *program, double patience);

/* Sends a request, and gives what follows "ok" in its reply: valid until the next call. */
mv_status command_program_ask(command_program *program, const char *request, double timeout,
                              char **reply, mv_error *error);
/* Whether the last request had a reply, even if that was an error. */
bool command_program_replied(const command_program *program);

#endif
