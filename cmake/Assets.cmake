# Builds the report's HTML, CSS and JavaScript into the library, as report/assets.h declares them.

function(embed symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/assets/${symbol}.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DINPUTS=${ARGN}"
                -P ${script})
    target_sources(rankfold_library PRIVATE ${output})
endfunction()

set(page ${PROJECT_SOURCE_DIR}/src/report/html/page)
set(uplot ${PROJECT_SOURCE_DIR}/src/report/html/vendor/uplot)
file(GLOB page_styles CONFIGURE_DEPENDS ${page}/*.css)
file(GLOB page_scripts CONFIGURE_DEPENDS ${page}/*.js)
list(REMOVE_ITEM page_scripts ${page}/main.js)

embed(rf_asset_page ${page}/index.html)
embed(rf_asset_style ${uplot}/uPlot.min.css ${page_styles})
embed(rf_asset_script ${page_scripts} ${page}/main.js)
embed(rf_asset_library ${uplot}/uPlot.iife.min.js)
embed(rf_asset_library_licence ${uplot}/LICENSE)
embed(rf_asset_flame_script ${PROJECT_SOURCE_DIR}/src/report/svg/zoom.js)
