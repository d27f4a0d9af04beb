include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

lifeguard_part(scenario_report
    SOURCES board.c burst.c film.c from_moves.c from_run.c move_words.c page.c reel.c
            review_film.c simulation_film.c task_card.c
    PUBLIC scenario_check scenario_run scenario_simulate)

lifeguard_embed(scenario_report shared_page_files
    page/theme.css page/scene.css page/player.css
    page/storage.js page/dom.js page/arrows.js page/scene.js
    page/axis.js page/timeline.js page/player.js)
lifeguard_embed(scenario_report report_page_files page/report.js)
