include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

lifeguard_part(web_workshop
    SOURCES preserved_work.c jobs.c judge.c lesson.c own_design.c play.c rewrite.c rules.c server.c
            workshop.c
    PUBLIC base
    PRIVATE web_report)

file(GLOB lessons CONFIGURE_DEPENDS lessons/*.yaml)
lifeguard_embed(web_workshop lesson_files ${lessons})
lifeguard_embed(web_workshop workshop_page_files
    page/workshop.css page/listing.css page/design.css
    page/api.js page/progress.js page/prose.js page/listing.js page/dashboard.js
    page/draft.js page/bench.js page/answer.js page/link.js
    page/predict.js page/play.js page/fix.js page/design.js page/workshop.js)
