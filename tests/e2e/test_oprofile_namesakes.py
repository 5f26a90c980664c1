"""OProfile gives the file of each symbol, and so tells static functions of one name apart."""
from support import Case

SYMBOLS = [("init", "mesh.c", 3), ("init", "solver.c", 40), ("main", "main.c", 500)]


class Namesakes(Case):
    def test_functions_of_two_files_stay_apart(self):
        counts = "".join(f'<symbol idref="{id}"><count>{count}</count></symbol>'
                         for id, (_, _, count) in enumerate(SYMBOLS))
        table = "".join(f'<symboldata id="{id}" name="{name}" file="{file}" line="7"/>'
                        for id, (name, file, _) in enumerate(SYMBOLS))
        (self.tmp / "report.xml").write_text(
            '<?xml version="1.0" ?>\n<profile schemaversion="3.1" title="opreport --xml -g">\n'
            f'<binary name="/opt/app"><count>543</count>{counts}</binary>\n'
            f"<symboltable>{table}</symboltable></profile>\n")
        summary = self.summarize("report.xml")
        self.assertEqual(
            summary.entries("regions", ["exclusive"]),
            {(0, 0, "init [mesh.c]"): (3,), (0, 0, "init [solver.c]"): (40,),
             (0, 0, "main"): (500,)})
        self.assertEqual(
            [(row["symbol"], row["file"], row["samples"]) for row in summary.rows("samples")],
            SYMBOLS)
