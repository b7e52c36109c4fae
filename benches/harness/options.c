#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"
#include "util.h"

enum { FILTERED_SAMPLE = 40 };

static const char COMMON_USAGE[] =
    "  --cases N       size of each suite's sample (40 by default when there is a filter)\n"
    "  --seed N        repeat a sample (default: a fresh seed)\n"
    "  --case N        run only this case; give the seed and filters of the run that numbered it\n"
    "  --worst N       how many of the worst cases to measure again and name (default 5)\n"
    "  --csv PREFIX    also write PREFIX-SUITE.csv\n";

static long parse_number(const char *option, const char *text, long low, long high) {
  char *end;
  errno = 0;
  long number = strtol(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end || errno || number < low || number > high)
    die("--%s takes a number from %ld to %ld, not \"%s\"", option, low, high, text);
  return number;
}

static void parse_size(char *text, Options *options) {
  const char *fewest = strsep(&text, ":");
  options->fewest_entries = parse_number("size", fewest, 1, 10000000);
  options->most_entries = parse_number("size", text ? text : fewest, options->fewest_entries, 10000000);
}

Options parse_options(int argc, char **argv, const char *usage) {
  static const struct option known[] = {
      {"op", required_argument, NULL, 'o'},    {"type", required_argument, NULL, 't'},
      {"block", required_argument, NULL, 'b'}, {"pattern", required_argument, NULL, 'p'},
      {"size", required_argument, NULL, 'n'},  {"cases", required_argument, NULL, 'c'},
      {"seed", required_argument, NULL, 's'},  {"case", required_argument, NULL, 'k'},
      {"worst", required_argument, NULL, 'w'}, {"csv", required_argument, NULL, 'v'},
      {"help", no_argument, NULL, 'h'},        {NULL, 0, NULL, 0}};
  Options options = {.seed = fresh_seed(), .worst = 5};
  for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
    switch (option) {
    case 'o': options.ops = optarg; break;
    case 't': options.types = optarg; break;
    case 'b': options.blocks = optarg; break;
    case 'p': options.patterns = optarg; break;
    case 'n': parse_size(optarg, &options); break;
    case 'c': options.cases = (int)parse_number("cases", optarg, 1, 1000000); break;
    case 's': options.seed = (uint64_t)parse_number("seed", optarg, 0, LONG_MAX); break;
    case 'k': options.only_case = (int)parse_number("case", optarg, 1, 1000000); break;
    case 'w': options.worst = (int)parse_number("worst", optarg, 0, 1000); break;
    case 'v': options.csv_prefix = optarg; break;
    case 'h': fprintf(stdout, "%s%s", usage, COMMON_USAGE); exit(EXIT_SUCCESS);
    default: fprintf(stderr, "%s%s", usage, COMMON_USAGE); exit(EXIT_FAILURE);
    }
  }
  if (argc - optind > 1) die("name one suite, or none to run them all");
  options.suite = argv[optind];
  return options;
}

int sample_size(const Options *options, int unfiltered) {
  if (options->only_case) return options->only_case;
  if (options->cases) return options->cases;
  bool filtered = options->ops || options->types || options->blocks || options->patterns || options->most_entries;
  return filtered ? FILTERED_SAMPLE : unfiltered;
}

void apply_filter(const char *filter, const char *what, const char *const *names, int count, bool *chosen) {
  for (int i = 0; i < count; i++) chosen[i] = !filter;
  if (!filter) return;
  do {
    size_t length = strcspn(filter, ",");
    int i = 0;
    while (i < count && (strlen(names[i]) != length || strncmp(names[i], filter, length))) i++;
    if (i == count) die("there is no %s \"%.*s\"; --help lists them", what, (int)length, filter);
    chosen[i] = true;
    filter += length;
  } while (*filter++);
}
