#include "model/schema.h"

rf_column rf_field_column(const rf_field *field)
{
    rf_column column = {field->name, field->is_hash ? RF_COLUMN_HASH : RF_COLUMN_INTEGER,
                        field->unit};

    if (field->type == RF_MEMBER_REAL) {
        column.type = RF_COLUMN_REAL;
    } else if (field->type == RF_MEMBER_TEXT) {
        column.type = RF_COLUMN_TEXT;
    }
    return column;
}

bool rf_field_set(const rf_field *field, rf_cell cell, void *record)
{
    void *member = (char *)record + field->offset;

    switch (field->type) {
    case RF_MEMBER_BOOL:
        *(bool *)member = cell.integer != 0;
        return true;
    case RF_MEMBER_INT32:
        *(int32_t *)member = (int32_t)cell.integer;
        return cell.integer >= INT32_MIN && cell.integer <= INT32_MAX;
    case RF_MEMBER_ID:
        *(uint32_t *)member = (uint32_t)cell.integer;
        return cell.integer >= -1 && cell.integer < RF_NONE;
    case RF_MEMBER_TEXT:
        *(const char **)member = cell.text ? cell.text : "";
        return true;
    default:
        memcpy(member, &cell, sizeof(int64_t));
        return true;
    }
}

rf_table rf_schema_create_table(const rf_schema *schema)
{
    rf_table table = rf_table_create(schema->name, NULL, 0);

    rf_schema_add_columns(schema, &table);
    return table;
}

void rf_schema_add_columns(const rf_schema *schema, rf_table *table)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        rf_table_add_column(table, rf_field_column(&schema->fields[i]));
    }
}

static void put_record(const rf_schema *schema, const void *record, rf_table *table,
                       void (*put_text)(rf_table *table, const char *text))
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const void *member = (const char *)record + schema->fields[i].offset;

        switch (schema->fields[i].type) {
        case RF_MEMBER_BOOL:
            rf_table_put_integer(table, *(const bool *)member);
            break;
        case RF_MEMBER_INT32:
            rf_table_put_integer(table, *(const int32_t *)member);
            break;
        case RF_MEMBER_ID:
            rf_table_put_id(table, *(const uint32_t *)member);
            break;
        case RF_MEMBER_INT64:
        case RF_MEMBER_COUNT:
            rf_table_put_integer(table, *(const int64_t *)member);
            break;
        case RF_MEMBER_REAL:
            rf_table_put_real(table, *(const double *)member);
            break;
        case RF_MEMBER_TEXT:
            put_text(table, *(const char *const *)member);
            break;
        }
    }
}

void rf_schema_put(const rf_schema *schema, const void *record, rf_table *table)
{
    put_record(schema, record, table, rf_table_lend_text);
}

void rf_schema_put_copy(const rf_schema *schema, const void *record, rf_table *table)
{
    put_record(schema, record, table, rf_table_put_text);
}

bool rf_schema_get(const rf_schema *schema, const rf_cell *row, void *record)
{
    bool ok = true;

    memset(record, 0, schema->record_bytes);
    for (size_t i = 0; i < schema->field_count; i++) {
        ok &= rf_field_set(&schema->fields[i], row[i], record);
    }
    return ok;
}
