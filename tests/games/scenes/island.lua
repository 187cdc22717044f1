-- A slab of stone in the sky, with a pool and a pillar that casts a shadow.
core.register_on_generated(function()
    for x = -10, 10 do
        for z = -4, 14 do
            local in_pool = x >= 1 and x <= 4 and z >= 3 and z <= 7
            core.set_node(vector.new(x, -1, z), {name = "default:stone"})
            core.set_node(vector.new(x, 0, z), {name = in_pool and "default:water_source" or "default:stone"})
        end
    end
    for y = 1, 4 do
        core.set_node(vector.new(-2, y, 6), {name = "default:brick"})
    end
end)

core.register_on_joinplayer(function(player)
    player:set_physics_override({gravity = 0})
    player:set_look_horizontal(0)
end)
