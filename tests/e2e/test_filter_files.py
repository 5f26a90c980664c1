"""The files that keep costly regions out of TAU's and Score-P's next measurement."""
import ctypes
import re

from support import FIXTURES, Case

WORTH_MEASURING = ["main", "operatorXY", "aXb", "ab", "tiny_helper"]


def tau_rules(text):
    """Regular expressions for what TAU would exclude."""
    lines = text.split("\n")
    rules = lines[lines.index("BEGIN_EXCLUDE_LIST") + 1:lines.index("END_EXCLUDE_LIST")]
    rules = [rule.split('"')[1] if rule[0] == '"' else rule for rule in rules if rule[0] != "#"]
    return ["".join({"#": ".*", "?": "."}.get(byte, re.escape(byte)) for byte in rule)
            for rule in rules]


def tau_excludes(text, name):
    return any(re.fullmatch(rule, name) for rule in tau_rules(text))


def scorep_excludes(text, name):
    assert "\\\n" not in text
    first, *words, last = re.split(r"(?<!\\)\s+", re.sub(r"(?<!\\)#.*", "", text).strip())
    assert (first, last) == ("SCOREP_REGION_NAMES_BEGIN", "SCOREP_REGION_NAMES_END")
    assert not {first, last, "INCLUDE", "MANGLED", "DEMANGLED"} & set(words)
    fnmatch = ctypes.CDLL(None).fnmatch
    return any(fnmatch(word.encode(), name.encode(), 0) == 0 for word in words if word != "EXCLUDE")


FORMATS = {"tau-select": tau_excludes, "scorep-filter": scorep_excludes}


class FilterFiles(Case):
    def convert(self, to, *words, **options):
        done = self.rankfold("convert", *words, "--to", to, "-o", "out", "--force", **options)
        return (self.tmp / "out").read_text(), done.stderr

    def write(self, to, costly, others=WORTH_MEASURING):
        """Measuring a costly region takes a second, ten times as long as the region itself."""
        rows = [f'"{name}" 1000000 0 1100000 1100000 0 GROUP="TAU_USER"' for name in costly]
        rows += [f'"{name}" 1 0 1000000 1000000 0 GROUP="TAU_USER"' for name in others]
        (self.tmp / "profile.0.0.0").write_text("\n".join([
            f"{len(rows)} templated_functions_MULTI_TIME",
            "# Name Calls Subrs Excl Incl ProfileCalls #",
            *rows, "0 aggregates\n"]))
        return self.convert(to, "profile.0.0.0", "--overhead", "1us,1us")

    def test_they_exclude_what_the_view_advises(self):
        words = [FIXTURES / "overhead-callpath", "--overhead", "2.9us,2.2us"]
        rows = self.show(*words, "--view", "overhead")
        wanted = {row["name"].split(" [{")[0]: row["advice"] == "leave uninstrumented"
                  for row in rows}
        self.assertEqual(set(wanted.values()), {False, True})
        self.summarize(*words)
        for to, excludes in FORMATS.items():
            text, _ = self.convert(to, *words, processes=2)
            self.assertEqual({name: excludes(text, name) for name in wanted}, wanted)
            self.assertEqual(self.convert(to, "run.h5")[0], text)

    def test_names_stay_text(self):
        names = ["operator*", "operator??x", "a[X]b", "f(int, char *) C", "g::{lambda()#1}",
                 "#", '"quoted"', "a\\b", "ends in \\", "tab\there", "INCLUDE", "EXCLUDE",
                 "END_EXCLUDE_LIST", "SCOREP_REGION_NAMES_END", "*"]
        for to, excludes in FORMATS.items():
            text, _ = self.write(to, names)
            self.assertEqual([name for name in names + WORTH_MEASURING if excludes(text, name)],
                             names)

    def test_taus_additions_to_a_name_are_dropped(self):
        for to, excludes in FORMATS.items():
            text, _ = self.write(to, ["int tiny(int) C [{a.c} {3,1}-{9,1}] [THROTTLED]"])
            self.assertTrue(excludes(text, "int tiny(int) C"), text)

    def test_no_rule_hits_what_should_be_measured(self):
        costly = ["f [{a.c} {1,0}]", "MPI_Test()", "lambda#1", "x" * 3000, "tiny"]
        text, warnings = self.write("tau-select", costly, ["f [{b.c} {1,0}]", "lambda_1"])
        self.assertEqual(tau_rules(text), ["tiny"])
        self.assertEqual(warnings.count("wrote no rule"), 4)

    def test_without_a_cost_they_say_what_is_needed(self):
        text, warnings = self.convert("tau-select", FIXTURES / "overhead-flat")
        self.assertEqual(tau_rules(text), [])
        self.assertIn("give --overhead", warnings)


class Selections(Case):
    def test_a_renamed_region_gets_no_rule_that_names_no_function(self):
        done = self.rankfold("convert", FIXTURES / "overhead-callpath", "--overhead", "2.9us,2.2us",
                             "--rename", ".*tiny.*=T", "--to", "tau-select", "-o", "a", status=1)
        self.assertIn("without --rename", done.stderr)
        self.assertFalse((self.tmp / "a").exists())
