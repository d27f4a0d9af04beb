include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

lifeguard_part(web_report
    SOURCES board.c conditions.c playback.c page.c frame_sampler.c
            events/actor.c events/from_run.c events/permit_lines.c
            moves/burst.c moves/from_moves.c moves/move_words.c moves/review_playback.c
            moves/simulation_playback.c moves/task_card.c
    PUBLIC check scenario_run scenario_simulate)
target_include_directories(web_report PRIVATE .)

lifeguard_embed(web_report shared_page_files
    page/theme.css page/scene.css page/player.css page/review.css
    page/storage.js page/dom.js page/routes.js page/arrows.js page/waits.js page/panels.js
    page/legend.js page/scene.js page/axis.js page/timeline.js page/player.js page/review.js)
lifeguard_embed(web_report report_page_files
    page/report.css page/figures.js page/outcomes.js page/overviews.js page/report.js)
