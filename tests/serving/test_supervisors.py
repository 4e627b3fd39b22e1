from concurrent.futures import ThreadPoolExecutor


def test_of_two_supervisors_who_step_down_at_once_one_stays(server):
    project = server.supervisor.new_project()
    [founder] = project.get("members/")["results"]
    project.member_id = founder["id"]
    both = [project, server.add_member(project, f"co{project.id}", "supervisor")]

    def give(role, by, to):
        return by.api.call("PATCH", f"{by.path}members/{to.member_id}/", {"role": role}).ok

    with ThreadPoolExecutor(2) as pool:
        for targets in [both, both[::-1]] * 5:
            assert sum(pool.map(give, ["student"] * 2, both, targets)) == 1
            stayed, left = sorted(both, key=lambda one: one.get()["role"] == "student")
            assert give("supervisor", stayed, left)
