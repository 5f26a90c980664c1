/*
 * SQLite checks what it reads, so it needs no sandbox. Its work is bounded here: queries only scan
 * one stored table each, and a scan ends when it has given more rows than the file can hold.
 */
#include "formats/nsys/database.h"

#include "base/buffer.h"
#include "base/stop.h"
#include "base/strings.h"
#include "io/path.h"

#include <sqlite3.h>

/* A row has at least a pointer, a length, a key and a header. */
enum { MIN_ROW_BYTES = 5, ROWS_PER_STOP_POLL = 1 << 14 };

typedef struct {
    sqlite3_io_methods methods; /* comes first, so that the file leads here */
    const sqlite3_io_methods *plain;
} strict_methods;

struct rf_nsys_database {
    sqlite3 *connection;
    strict_methods strict;
    uint64_t max_rows;
    rf_strings tables;
    char *damage;

    const char *table;
    sqlite3_stmt *query;
    uint64_t row_count;
};

/* SQLite fills up a page that is cut with zeros, which would then pass for times and ids. */
static int read_whole_page(sqlite3_file *file, void *data, int bytes, sqlite3_int64 offset)
{
    int status = ((const strict_methods *)file->pMethods)->plain->xRead(file, data, bytes, offset);

    return status == SQLITE_IOERR_SHORT_READ ? SQLITE_CORRUPT : status;
}

static void refuse_cut_pages(rf_nsys_database *self)
{
    sqlite3_file *file = NULL;

    sqlite3_file_control(self->connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file && file->pMethods) {
        self->strict = (strict_methods){*file->pMethods, file->pMethods};
        self->strict.methods.xRead = read_whole_page;
        file->pMethods = &self->strict.methods;
    }
}

static void end_query(rf_nsys_database *self)
{
    sqlite3_finalize(self->query);
    self->query = NULL;
}

static void give_up_table(rf_nsys_database *self, int status)
{
    if (!self->damage) {
        self->damage = rf_text_format("table %s is cut or damaged after %llu row%s (%s)",
                                      self->table, (unsigned long long)self->row_count,
                                      rf_plural(self->row_count), sqlite3_errstr(status));
    }
    end_query(self);
}

static void start_query(rf_nsys_database *self, const char *table, const char *columns)
{
    char *text = rf_text_format("SELECT %s FROM %s NOT INDEXED", columns, table);

    end_query(self);
    self->table = table;
    self->row_count = 0;
    int status = sqlite3_prepare_v2(self->connection, text, -1, &self->query, NULL);

    if (status != SQLITE_OK) {
        give_up_table(self, status);
    }
    free(text);
}

static void list_tables(rf_nsys_database *self)
{
    start_query(self, "sqlite_master", "type, name");
    while (rf_nsys_database_next(self)) {
        if (rf_span_is(rf_nsys_database_text(self, 0), "table")) {
            rf_strings_add(&self->tables, rf_nsys_database_text(self, 1));
        }
    }
}

/* An immutable database gets no lock and no journal. Only a URI can ask for that. */
static int connect(rf_nsys_database *self, const char *path)
{
    rf_buffer uri = {0};

    rf_buffer_append_text(&uri, *path == '/' ? "file:" : "file:./");
    for (const char *at = path; *at; at++) {
        rf_buffer_print(&uri, "%%%02X", (unsigned char)*at);
    }
    rf_buffer_append_text(&uri, "?immutable=1");
    int status =
        sqlite3_open_v2(rf_buffer_text(&uri), &self->connection,
                        SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);

    rf_buffer_release(&uri);
    return status;
}

rf_nsys_database *rf_nsys_database_open(const char *path)
{
    rf_nsys_database *self = rf_allocate_zeroed(1, sizeof *self);
    int status = connect(self, path);

    if (status != SQLITE_OK) {
        self->damage = rf_text_copy(sqlite3_errstr(status));
        return self;
    }
    self->max_rows = rf_path_bytes(path) / MIN_ROW_BYTES;
    refuse_cut_pages(self);
    /* Nothing is written. This makes SQLite accept a file that is shorter than its header says. */
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_drop_modules(self->connection, NULL);
    sqlite3_exec(self->connection, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
    list_tables(self);
    return self;
}

void rf_nsys_database_close(rf_nsys_database *database)
{
    end_query(database);
    sqlite3_close(database->connection);
    rf_strings_release(&database->tables);
    free(database->damage);
    free(database);
}

static bool has_table(const rf_nsys_database *self, const char *table)
{
    return rf_strings_find(&self->tables, rf_span_of(table)) != RF_NONE;
}

bool rf_nsys_database_is_export(const rf_nsys_database *database)
{
    return has_table(database, "StringIds");
}

const char *rf_nsys_database_damage(const rf_nsys_database *database)
{
    return database->damage;
}

static bool has_column(sqlite3_stmt *query, const char *column)
{
    for (int i = 0; i < sqlite3_column_count(query); i++) {
        if (sqlite3_stricmp(sqlite3_column_name(query, i), column) == 0) {
            return true;
        }
    }
    return false;
}

void rf_nsys_database_select(rf_nsys_database *database, const char *table,
                             const char *const *columns)
{
    rf_buffer list = {0};

    end_query(database);
    if (has_table(database, table)) {
        start_query(database, table, "*");
    }
    if (!database->query) {
        return;
    }
    for (const char *const *column = columns; *column; column++) {
        rf_buffer_print(&list, "%s%s", column > columns ? ", " : "",
                        has_column(database->query, *column) ? *column : "NULL");
    }
    start_query(database, table, rf_buffer_text(&list));
    rf_buffer_release(&list);
}

bool rf_nsys_database_next(rf_nsys_database *database)
{
    rf_error ignored; /* The reader asks again after each file. */

    if (!database->query ||
        (database->row_count % ROWS_PER_STOP_POLL == 0 && !rf_stop_may_continue(&ignored))) {
        return false;
    }
    int status =
        database->row_count <= database->max_rows ? sqlite3_step(database->query) : SQLITE_CORRUPT;

    if (status == SQLITE_ROW) {
        database->row_count++;
    } else if (status == SQLITE_DONE) {
        end_query(database);
    } else {
        give_up_table(database, status);
    }
    return status == SQLITE_ROW;
}

int64_t rf_nsys_database_integer(const rf_nsys_database *database, int column)
{
    return sqlite3_column_type(database->query, column) == SQLITE_INTEGER
               ? sqlite3_column_int64(database->query, column)
               : RF_NSYS_NULL;
}

rf_span rf_nsys_database_text(const rf_nsys_database *database, int column)
{
    const unsigned char *text = sqlite3_column_text(database->query, column);

    return rf_span_of(text ? (const char *)text : "");
}
