/* A program that uses the installed library: client INPUT OUTPUT */
#include <rankfold/rankfold.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    rankfold_options options = {.size = sizeof options, .force = 1};
    char message[1024];

    if (argc != 3) {
        return 2;
    }
    const char *inputs[] = {argv[1]};
    int status = rankfold_summarize(inputs, 1, argv[2], &options, message, sizeof message);

    if (status != 0) {
        fprintf(stderr, "rankfold %s: %s\n", rankfold_version(), message);
    }
    return status;
}
