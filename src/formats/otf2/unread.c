#include "formats/otf2/unread.h"

#include "base/words.h"
#include "formats/otf2/archive.h"
#include "formats/otf2/library.h"
#include "formats/otf2/read.h"
#include "formats/otf2/write.h"
#include "io/path.h"
#include "io/sandbox.h"

/* libotf2 fixes the callbacks' parameters, most of which are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct {
    bool has_attributes;
    bool has_topology;
    bool has_unknown;
} findings;

static OTF2_CallbackCode on_attribute(void *state, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    ((findings *)state)->has_attributes = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_topology(void *state, OTF2_CartTopologyRef id, OTF2_StringRef name,
                                     OTF2_CommRef communicator, uint8_t dimension_count,
                                     const OTF2_CartDimensionRef *dimensions)
{
    ((findings *)state)->has_topology = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_unknown(void *state)
{
    ((findings *)state)->has_unknown = true;
    return OTF2_CALLBACK_SUCCESS;
}

static void list_definitions(OTF2_Reader *archive, rf_buffer *list)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive);
    findings found = {.has_unknown = !reader};
    uint64_t count;

    if (reader) {
        OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();

        OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
        OTF2_GlobalDefReaderCallbacks_SetCartTopologyCallback(callbacks, on_topology);
        OTF2_GlobalDefReaderCallbacks_SetUnknownCallback(callbacks, on_unknown);
        OTF2_Reader_RegisterGlobalDefCallbacks(archive, reader, callbacks, &found);
        OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
        if (OTF2_Reader_ReadAllGlobalDefinitions(archive, reader, &count) != OTF2_SUCCESS) {
            found.has_unknown = true;
        }
        OTF2_Reader_CloseGlobalDefReader(archive, reader);
    }
    rf_words_print_item_if(found.has_attributes, "attributes", list);
    rf_words_print_item_if(found.has_topology, "topologies", list);
    rf_words_print_item_if(found.has_unknown, "definitions of unknown kinds", list);
}

static void list_anchor(OTF2_Reader *archive, rf_buffer *list)
{
    char *creator = NULL;
    char **properties = NULL;
    uint32_t property_count = 0;
    uint32_t snapshots = 0;
    uint32_t thumbnails = 0;

    OTF2_Reader_GetCreator(archive, &creator);
    OTF2_Reader_GetPropertyNames(archive, &property_count, &properties);
    OTF2_Reader_GetNumberOfSnapshots(archive, &snapshots);
    OTF2_Reader_GetNumberOfThumbnails(archive, &thumbnails);
    rf_words_print_item_if(!creator || !rf_span_starts_with(rf_span_of(creator), "rankfold "),
                           "definitions such as the system tree and the regions' descriptions",
                           list);
    rf_words_print_item_if(property_count > 0, "archive properties", list);
    rf_words_print_item_if(snapshots > 0, "snapshots", list);
    rf_words_print_item_if(thumbnails > 0, "thumbnails", list);
    free(creator);
    free(properties);
}

/* They are not deleted, but would mean nothing without the anchor and the definitions. */
static void list_other_files(const char *stem, rf_buffer *list)
{
    char *markers = rf_text_format("%s.marker", stem);
    rf_listing listing;
    rf_error ignored;
    bool has_others = !rf_listing_read(&listing, stem, &ignored);

    for (size_t i = 0; i < listing.count; i++) {
        char *name = rf_path_join(RF_OTF2_ARCHIVE_NAME, listing.names[i]);

        has_others |= listing.names[i][0] != '.' && !rf_otf2_writes_file(name);
        free(name);
    }
    rf_words_print_item_if(rf_path_exists(markers), "markers", list);
    rf_words_print_item_if(has_others, "other files in the archive's folder", list);
    rf_listing_release(&listing);
    free(markers);
}

/* It runs in a sandbox, since libotf2 crashes on damaged files. The request is the anchor's path.
 */
static void list_contents(void **state, rf_span request, rf_buffer *list)
{
    rf_otf2_capture_errors();
    OTF2_Reader *archive = OTF2_Reader_Open(request.start);
    bool is_open = archive && OTF2_Reader_SetSerialCollectiveCallbacks(archive) == OTF2_SUCCESS;

    *state = archive;
    if (is_open) {
        list_definitions(archive, list);
        list_anchor(archive, list);
    }
    rf_words_print_item_if(!is_open, "definitions", list);
}

void rf_otf2_list_unread(const char *anchor, rf_buffer *list)
{
    char *stem = rf_span_copy((rf_span){anchor, strlen(anchor) - strlen(RF_OTF2_EXTENSION)});
    char *definitions = rf_text_format("%s.def", stem);
    rf_sandbox sandbox = {0};
    rf_buffer reply = {0};

    rf_sandbox_start(&sandbox, list_contents, rf_path_bytes(definitions));
    bool is_answered = rf_sandbox_call(&sandbox, (rf_span){anchor, strlen(anchor) + 1}, &reply);

    rf_words_print_item_if(!is_answered || reply.length > 0,
                           is_answered ? rf_buffer_text(&reply) : "definitions", list);
    list_other_files(stem, list);
    rf_sandbox_stop(&sandbox);
    rf_buffer_release(&reply);
    free(definitions);
    free(stem);
}
