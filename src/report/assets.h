/* The sources of the report's page, which cmake/Assets.cmake builds into the library. */
#ifndef RF_REPORT_ASSETS_H
#define RF_REPORT_ASSETS_H

extern const char *const rf_asset_page;
extern const char *const rf_asset_style;
extern const char *const rf_asset_script;
extern const char *const rf_asset_library;
extern const char *const rf_asset_library_licence;
extern const char *const rf_asset_flame_script;

#endif
