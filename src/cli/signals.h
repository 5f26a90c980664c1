/* How signals end the program: within seconds, and leaving no temporary file. */
#ifndef RF_CLI_SIGNALS_H
#define RF_CLI_SIGNALS_H

/* Installs the handlers. They use SIGALRM. */
void rf_signals_catch(void);

#endif
