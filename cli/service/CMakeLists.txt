add_library(rainbow_cli_service STATIC credential.cpp serve.cpp sign_with_server.cpp)
target_link_libraries(rainbow_cli_service PUBLIC rainbow_cli_token rainbow_cli_verify rainbow_service
                                          PRIVATE spdlog::spdlog)
